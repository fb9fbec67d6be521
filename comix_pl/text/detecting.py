"""Tell each word's language with two linear models: of its letters, and then of its neighbours."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import regex

from comix_pl.text.words import LINK, TOKEN

OTHER = "other"
Weights = dict[str, float]  # above zero, a sum of them speaks for the matrix language
Features = dict[str, float]
# Words, and whether each is of the matrix language; None where that is not known.
Sentence = tuple[Sequence[str], Sequence[bool | None]]
Uses = Counter[tuple[str, bool | None]]  # of each word with each tag

_SITE = r"(?<![\w.-])[\w.-]+\.(?:(?:com|org|net)\b|[a-z]{2}(?=/))(?:/\S*[\w/])?"
_ADDRESS = rf"{LINK}|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|[@#]\w+|{_SITE}"
TOKENS = regex.compile(rf"{_ADDRESS}|{TOKEN}", regex.IGNORECASE)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’-]*")
_NATIVE = regex.compile(r"[^\P{L}\p{Latin}]")
_STRETCHED = regex.compile(r"(.)\1\1+")
_FOLDS = 3
_LETTERS_COST, _CONTEXT_COST, _LISTED = 10.0, 0.3, 0.3
_USUAL_USES = 10  # of a word, imagined to open a sentence as often as any word does


@lru_cache(maxsize=1 << 17)
def word_of(token: str) -> str:
    """As the models see it; empty for a token of no language, such as a number or a link."""
    word = unicodedata.normalize("NFKC", token).lower().replace("’", "'").lstrip("#'")
    return _STRETCHED.sub(r"\1\1", word) if _WORD.fullmatch(word) else ""


@dataclass(frozen=True)
class Detector:
    """`languages` are the embedded one's code and the matrix language's."""

    languages: Sequence[str]
    letters: Weights
    context: Weights

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        """A word in another script than Latin is of the matrix language."""
        every = list(map(word_of, tokens))
        words, weight = list(filter(None, every)), self.context.get
        rows = _context(words, self._score(words))
        scores = (sum(weight(name, 0) * value for name, value in row.items()) for row in rows)
        tags = [self.languages[next(scores) > 0 or is_native(w)] if w else OTHER for w in every]
        # Thanks Amit: where each matrix word has a capital in mid-sentence, they are names.
        places = [n for n, tag in enumerate(tags) if tag == self.languages[1]]
        if len(places) < len(words) and all(n and tokens[n].istitle() for n in places):
            return [OTHER if tag == self.languages[1] else tag for tag in tags]
        return tags

    @cached_property
    def _score(self) -> "_Scores":
        return _Scores(self.letters)

    @classmethod
    def train(
        cls, languages: Sequence[str], tagged: Iterable[Sentence], listed: Mapping[str, bool]
    ) -> Self:
        """`listed` are words without a context, such as a dictionary has."""
        sentences = [
            [(word, tag) for token, tag in zip(*own, strict=True) if (word := word_of(token))]
            for own in tagged
        ]
        rows, labels = list[Features](), list[bool]()
        for fold in range(_FOLDS):  # or the letters would seem as sure of a new word as of an old
            others = [own for number, own in enumerate(sentences) if number % _FOLDS != fold]
            score = _Scores(_fit_letters(others, listed))
            for sentence in filter(None, sentences[fold::_FOLDS]):
                words, tags = zip(*sentence, strict=True)
                for row, tag in zip(_context(words, score(words)), tags, strict=True):
                    if tag is not None:
                        rows.append(row)
                        labels.append(tag)
        return cls(languages, _fit_letters(sentences, listed), _fit(rows, labels, _CONTEXT_COST))


def is_native(word: str) -> bool:
    return not word.isascii() and bool(_NATIVE.match(word))


class _Scores:
    """What each word of a sentence says alone: by its letters, and by being the first."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._cached = weights, lru_cache(maxsize=1 << 17)(self._sum)

    def __call__(self, words: Sequence[str]) -> list[float]:
        scores = list(map(self._cached, words))
        if words:
            scores[0] += self._weights.get(f"^{words[0]}", 0)
        return scores

    def _sum(self, word: str) -> float:
        return sum(self._weights.get(name, 0) * value for name, value in _letters(word).items())


def _letters(word: str) -> Features:
    padded = f"<{word}>"
    grams = {padded[n : n + size] for size in range(1, 6) for n in range(len(padded) - size + 1)}
    return dict.fromkeys(sorted(grams), len(grams) ** -0.5) | {f"={word}": 0.5, "": 1}


def _context(words: Sequence[str], scores: Sequence[float]) -> Iterator[Features]:
    """For each word, its neighbours' leanings; in general, and as they bear on this very word."""
    leanings = [0.0, 0.0, *(math.tanh(score / 2) for score in scores), 0.0, 0.0]
    total, names = sum(leanings), ["", *words, ""]
    matrix_words = sum(score > 0 for score in scores)
    for at, (word, score) in enumerate(zip(words, scores, strict=True)):
        far, before, own, after, further = leanings[at : at + 5]
        rest, doubt = (total - own) / max(len(words) - 1, 3), 1 - own * own
        alone = matrix_words == (score > 0)  # every other word looks embedded
        yield {
            "": 1,
            "score": score,
            "own": own,
            "before": before,
            "after": after,
            "far": far + further,
            "rest": rest,
            "doubt near": doubt * (before + after),
            "doubt rest": doubt * rest,
            "alone": alone,
            f"={word}": 1,
            f"!{word}": 2 * alone,
            f"<{word}": before,
            f">{word}": after,
            f"~{word}": rest,
            f"{names[at]} _": 0.5,
            f"_ {names[at + 2]}": 0.5,
        }


def _fit_letters(
    sentences: Sequence[Sequence[tuple[str, bool | None]]], listed: Mapping[str, bool]
) -> Weights:
    """A common word counts for little more than a rare one, as new words are like rare ones."""
    counts = Counter(pair for own in sentences for pair in own if pair[1] is not None)
    firsts = Counter(own[0] for own in sentences if own)
    uses = Counter[str]()
    for (word, _), count in counts.items():
        uses[word] += count
    weights = {pair: count / uses[pair[0]] ** 0.5 for pair, count in counts.items()}
    weights |= {pair: _LISTED for pair in listed.items() if pair[0] not in uses}
    rows, labels = [_letters(word) for word, _ in weights], [bool(tag) for _, tag in weights]
    return _fit(rows, labels, _LETTERS_COST, list(weights.values())) | _openings(firsts, counts)


def _openings(firsts: Uses, counts: Uses) -> Weights:
    """What opening a sentence says of a word: Hindi's hi never does, and English's mostly does."""
    usual = firsts.total() / counts.total()

    def share(word: str, tag: bool) -> float:
        return (firsts[word, tag] + usual * _USUAL_USES) / (counts[word, tag] + _USUAL_USES)

    shared = (word for word, tag in counts if tag and counts[word, False])
    return {f"^{w}": round(math.log(share(w, True) / share(w, False)), 3) for w in shared}


def _fit(
    rows: Sequence[Features],
    labels: Sequence[bool],
    cost: float,
    weights: list[float] | None = None,
) -> Weights:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    table = (columns := DictVectorizer(sort=False)).fit_transform(rows)
    table.indices, table.indptr = table.indices.astype("int32"), table.indptr.astype("int32")
    model = LogisticRegression(C=cost, solver="liblinear", fit_intercept=False, tol=1e-3)
    fitted = model.fit(table, labels, weights).coef_[0].round(3).tolist()
    return {name: own for name, own in zip(columns.feature_names_, fitted, strict=True) if own}
