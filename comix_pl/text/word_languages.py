"""Tell a word's language from how often each side of a parallel corpus uses it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from comix_pl.text.phonetics import soundex
from comix_pl.text.words import bare_words


class WordLanguages:
    """Gives each word the language in which it is relatively more frequent.

    A spelling that neither side has is judged by its phonetic code.

    Args:
        sentences: Romanized sentences, by language.
    """

    def __init__(self, sentences: Mapping[str, Iterable[str]]) -> None:
        spelling_counts = {}
        code_counts = {}
        for language, texts in sentences.items():
            words = [word for text in texts for word in bare_words(text)]
            spelling_counts[language] = Counter(words)
            code_counts[language] = Counter(map(soundex, words))
        self._by_spelling = _likeliest_languages(spelling_counts)
        self._by_sound = _likeliest_languages(code_counts)

    def __call__(self, text: str) -> list[str | None]:
        """A language for each of `bare_words(text)`; None for numbers, emoji and unknown words."""
        return [self._language_of(word) for word in bare_words(text)]

    def _language_of(self, word: str) -> str | None:
        if not any(map(str.isalpha, word)):
            return None
        return self._by_spelling.get(word) or self._by_sound.get(soundex(word))


def _likeliest_languages(counts: Mapping[str, Counter[str]]) -> dict[str, str]:
    """For each word, the language of whose words it makes up the greatest share."""
    totals = {language: words.total() or 1 for language, words in counts.items()}
    return {
        word: max(counts, key=lambda language: counts[language][word] / totals[language])
        for words in counts.values()
        for word in words
    }
