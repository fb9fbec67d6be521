"""Tell a word's language from how often each side of a parallel corpus uses it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from comix_pl.text.phonetics import soundex
from comix_pl.text.words import bare_words


class WordLanguages:
    """Built from romanized sentences by language.

    A word goes to the language in which it is relatively more frequent. A spelling that neither
    side has is judged by its phonetic code. Numbers, emoji and unknown words have no language.
    """

    def __init__(self, sentences: Mapping[str, Iterable[str]]) -> None:
        words = {
            language: [word for text in texts for word in bare_words(text)]
            for language, texts in sentences.items()
        }
        self._by_spelling = _likeliest({name: Counter(side) for name, side in words.items()})
        self._by_sound = _likeliest(
            {name: Counter(map(soundex, side)) for name, side in words.items()}
        )

    def __call__(self, text: str) -> list[str | None]:
        return [
            self._by_spelling.get(word) or self._by_sound.get(soundex(word))
            if any(map(str.isalpha, word))
            else None
            for word in bare_words(text)
        ]


def _likeliest(counts: Mapping[str, Counter[str]]) -> dict[str, str]:
    totals = {language: count.total() or 1 for language, count in counts.items()}
    return {
        word: max(counts, key=lambda language: counts[language][word] / totals[language])
        for count in counts.values()
        for word in count
    }
