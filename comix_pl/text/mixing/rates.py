"""Learn from real code-mixed text how often people use English, by part of speech or by word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel, Tagged
from comix_pl.text.mixing.grammar import base_form, grammar_of
from comix_pl.text.pairs import Pair
from comix_pl.text.phonetics import hinglish_1
from comix_pl.text.pos import CONTENT_TAGS
from comix_pl.text.word_languages import WordLanguages
from comix_pl.text.words import bare_words

_LEAST_MATRIX = 0.25  # a sentence with a smaller share of matrix words is English
_RARE = 2  # uses; such words show what becomes of those that the texts lack


def learn_rates(texts: Iterable[str], pairs: Sequence[Parallel], pair: Pair) -> dict[str, float]:
    """The English share of each sort of content word.

    No tagger reads mixed text, so a word counts for the tags that its own side of the parallel
    text gives it, in proportion. Words that neither side has are passed over, as are light verbs.
    """
    matrix, grammar = pair.matrix, grammar_of(pair)
    light = set(map(hinglish_1, grammar.LIGHT if grammar else ()))
    sides = {"en": [p.english for p in pairs], matrix: [p.matrix for p in pairs]}
    languages = WordLanguages({n: [" ".join(s.words) for s in side] for n, side in sides.items()})
    tags = {"en": _tags(sides["en"], exact=True), matrix: _tags(sides[matrix], exact=False)}
    counts: dict[str, defaultdict[str, float]] = {name: defaultdict(float) for name in sides}
    for text in texts:
        known = [(w, n) for w, n in zip(bare_words(text), languages(text), strict=True) if n]
        if sum(name == matrix for _, name in known) < _LEAST_MATRIX * len(known):
            continue
        for word, name in known:
            if name != matrix or hinglish_1(word) not in light:
                own = tags[name].get(word if name == "en" else hinglish_1(word), Counter())
                for tag, count in own.items():
                    counts[name][tag] += count / own.total()
    english = {tag: counts["en"][tag] for tag in sorted(CONTENT_TAGS) if counts["en"][tag]}
    if not english:
        raise ComixError("found no code-mixed sentence to learn the mixing rates from")
    return {tag: count / (count + counts[matrix][tag]) for tag, count in english.items()}


class KeptWords:
    """How often translators leave each English word in English.

    A word's own count is smoothed with one use at the rate of the rare words of its part of speech.

    Args:
        texts: Mixed texts, each with its English. Those that only copy it are passed over.
        english: Tagged sentences, which tell the words' parts of speech.
    """

    def __init__(self, texts: Iterable[tuple[str, str]], english: Iterable[Tagged]) -> None:
        self._uses, self._kept = Counter[str](), Counter[str]()
        for mixed, source in texts:
            written, words = set(bare_words(mixed)), set(bare_words(source))
            if not written <= words:
                self._uses.update(words)
                self._kept.update(word for word in words if {word, base_form(word)} & written)
        uses, kept = Counter[str](), Counter[str]()
        for word, tags in _tags(english, exact=True).items():
            if 0 < self._uses[word] <= _RARE:
                [(tag, _)] = tags.most_common(1)
                uses[tag] += self._uses[word]
                kept[tag] += self._kept[word]
        self._by_tag = {tag: (kept[tag] + 1) / (uses[tag] + 2) for tag in uses}

    def __call__(self, word: str, tag: str) -> float:
        word = word.lower()
        return (self._kept[word] + self._by_tag.get(tag, 0.5)) / (self._uses[word] + 1)


def _tags(sentences: Iterable[Tagged], exact: bool) -> dict[str, Counter[str]]:
    """By word; or by phonetic key, since people spell the matrix language in many ways."""
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            tags[word.lower() if exact else hinglish_1(word)][tag] += 1
    return tags
