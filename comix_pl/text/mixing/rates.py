"""Learn from real code-mixed text how often people use English, by part of speech or by word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel, Tagged
from comix_pl.text.mixing.grammar import base_form, grammar_of
from comix_pl.text.pairs import Pair
from comix_pl.text.phonetics import hinglish_1
from comix_pl.text.pos import CONTENT_TAGS
from comix_pl.text.word_languages import WordLanguages
from comix_pl.text.words import bare_words

_LEAST_MATRIX_SHARE = 0.25  # a sentence with a smaller share of matrix words is English
# Words with at most this many uses are rare, and show what becomes of words that the texts lack.
_RARE_USES = 2


def learn_rates(texts: Iterable[str], pairs: Sequence[Parallel], pair: Pair) -> dict[str, float]:
    """Measure how often each sort of content word is English in real mixed text.

    No tagger reads mixed text, so a word counts for the tags that its language's side of the
    parallel text gives it, in proportion. Words that neither side has are passed over, as are light
    verbs.

    Args:
        texts: Code-mixed texts.
        pairs: Tagged parallel sentences, which tell each word's language and its tags.
        pair: The languages.

    Returns:
        By POS tag, the English share of its words. A tag that has no English word is left out.
    """
    matrix = pair.matrix
    grammar = grammar_of(pair)
    light_codes = set(map(hinglish_1, grammar.LIGHT)) if grammar else set()
    sides = {
        "en": [example.english for example in pairs],
        matrix: [example.matrix for example in pairs],
    }
    word_languages = WordLanguages(
        {language: [" ".join(tagged.words) for tagged in side] for language, side in sides.items()}
    )
    english_tags = _count_tags(sides["en"], key=str.lower)
    # Matrix words go by their phonetic codes, since people spell them in many ways.
    matrix_tags = _count_tags(sides[matrix], key=hinglish_1)

    counts: dict[str, defaultdict[str, float]] = {name: defaultdict(float) for name in sides}
    for text in texts:
        words = zip(bare_words(text), word_languages(text), strict=True)
        known = [(word, language) for word, language in words if language]
        matrix_count = sum(language == matrix for _, language in known)
        if matrix_count < _LEAST_MATRIX_SHARE * len(known):
            continue
        for word, language in known:
            if language == "en":
                tag_counts = english_tags.get(word, Counter())
            elif hinglish_1(word) in light_codes:
                continue
            else:
                tag_counts = matrix_tags.get(hinglish_1(word), Counter())
            for tag, count in tag_counts.items():
                counts[language][tag] += count / tag_counts.total()

    english = {tag: counts["en"][tag] for tag in sorted(CONTENT_TAGS) if counts["en"][tag]}
    if not english:
        raise ComixError("found no code-mixed sentence to learn the mixing rates from")
    return {tag: count / (count + counts[matrix][tag]) for tag, count in english.items()}


class KeptWords:
    """How often translators leave each English word in English.

    A word's count is smoothed with one use at the rate of the rare words of its part of speech.

    Args:
        texts: Mixed texts, each with its English. A text that only copies its English is skipped.
        english: Tagged sentences, which tell the words' parts of speech.
    """

    def __init__(self, texts: Iterable[tuple[str, str]], english: Iterable[Tagged]) -> None:
        self._uses = Counter[str]()
        self._kept = Counter[str]()
        for mixed, source in texts:
            mixed_words = set(bare_words(mixed))
            source_words = set(bare_words(source))
            if mixed_words <= source_words:
                continue
            self._uses.update(source_words)
            self._kept.update(
                word for word in source_words if {word, base_form(word)} & mixed_words
            )

        rare_uses = Counter[str]()  # by tag
        rare_kept = Counter[str]()
        for word, tag_counts in _count_tags(english, key=str.lower).items():
            if 0 < self._uses[word] <= _RARE_USES:
                [(tag, _)] = tag_counts.most_common(1)
                rare_uses[tag] += self._uses[word]
                rare_kept[tag] += self._kept[word]
        self._rare_rates = {tag: (rare_kept[tag] + 1) / (rare_uses[tag] + 2) for tag in rare_uses}

    def __call__(self, word: str, tag: str) -> float:
        """The probability that an English word with this POS tag is left in English."""
        word = word.lower()
        return (self._kept[word] + self._rare_rates.get(tag, 0.5)) / (self._uses[word] + 1)


def _count_tags(sentences: Iterable[Tagged], key: Callable[[str], str]) -> dict[str, Counter[str]]:
    """Count the tags that words have, by each word's `key`."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            counts[key(word)][tag] += 1
    return counts
