"""Tell each word's language with two logistic regressions.

The first scores a word by its letters. The second corrects that score by the word's neighbours.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import regex

from comix_pl.text.words import LINK, TOKEN

OTHER = "other"  # the tag of a token that has no language
Weights = dict[str, float]  # by feature; a sum above zero speaks for the matrix language
Features = dict[str, float]
# Words, and whether each is of the matrix language; None where that is not known.
Sentence = tuple[Sequence[str], Sequence[bool | None]]
TaggedWord = tuple[str, bool | None]

_SITE = r"(?<![\w.-])[\w.-]+\.(?:(?:com|org|net)\b|[a-z]{2}(?=/))(?:/\S*[\w/])?"
_ADDRESS = rf"{LINK}|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|[@#]\w+|{_SITE}"
TOKENS = regex.compile(rf"{_ADDRESS}|{TOKEN}", regex.IGNORECASE)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’-]*")
_NATIVE = regex.compile(r"[^\P{L}\p{Latin}]")
_STRETCHED = regex.compile(r"(.)\1\1+")
_FOLDS = 3
_LONGEST_GRAM = 5  # letters
# Each regression's C, which is the inverse of how strongly it is regularized.
_LETTERS_COST = 10.0
_CONTEXT_COST = 0.3
_LISTED_WEIGHT = 0.3  # in training, of a word that only a word list has
# A word's rate of opening sentences is smoothed with this many uses at the rate of all words.
_SMOOTHING_USES = 10


@dataclass(frozen=True)
class Detector:
    """Tags each token of a sentence with its language.

    Attributes:
        languages: The embedded language's code, and then the matrix language's.
        letters: The weights of the model that reads a word's letters.
        context: The weights of the model that reads its neighbours.
    """

    languages: Sequence[str]
    letters: Weights
    context: Weights

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        """For each token, a language's code or `OTHER`.

        A word in another script than Latin is of the matrix language.
        """
        embedded, matrix = self.languages
        word_by_token = [word_of(token) for token in tokens]
        words = [word for word in word_by_token if word]
        rows = _context_features(words, self._letter_scorer(words))
        tags = []
        for word in word_by_token:
            if word:
                score = _weighted_sum(next(rows), self.context)
                tags.append(matrix if score > 0 or _is_native(word) else embedded)
            else:
                tags.append(OTHER)

        # If every matrix word has a capital in mid-sentence, as in "Thanks Amit", they are names.
        matrix_places = [place for place, tag in enumerate(tags) if tag == matrix]
        are_names = all(place > 0 and tokens[place].istitle() for place in matrix_places)
        if are_names and len(matrix_places) < len(words):
            return [OTHER if tag == matrix else tag for tag in tags]
        return tags

    @cached_property
    def _letter_scorer(self) -> "_LetterScorer":
        return _LetterScorer(self.letters)

    @classmethod
    def train(
        cls, languages: Sequence[str], tagged: Iterable[Sentence], listed: Mapping[str, bool]
    ) -> Self:
        """Fit both models.

        Args:
            languages: The embedded language's code, and then the matrix language's.
            tagged: Sentences whose words' languages are known.
            listed: Words without a context, as a dictionary has them, and whether each is of the
                matrix language.
        """
        sentences = [_tagged_words(sentence) for sentence in tagged]
        rows: list[Features] = []
        labels: list[bool] = []
        # The context model learns from letter scores for held-out sentences. Otherwise the letters
        # would seem as sure of a new word as of a word that they were fitted to.
        for fold in range(_FOLDS):
            others = [
                sentence for index, sentence in enumerate(sentences) if index % _FOLDS != fold
            ]
            scorer = _LetterScorer(_fit_letters(others, listed))
            for sentence in filter(None, sentences[fold::_FOLDS]):
                words, tags = zip(*sentence, strict=True)
                for row, tag in zip(_context_features(words, scorer(words)), tags, strict=True):
                    if tag is not None:
                        rows.append(row)
                        labels.append(tag)
        letters = _fit_letters(sentences, listed)
        context = _fit_regression(rows, labels, _CONTEXT_COST)
        return cls(languages, letters, context)


@lru_cache(maxsize=1 << 17)
def word_of(token: str) -> str:
    """A token as the models see it; empty if it has no language, like a number or a link."""
    word = unicodedata.normalize("NFKC", token).lower().replace("’", "'").lstrip("#'")
    return _STRETCHED.sub(r"\1\1", word) if _WORD.fullmatch(word) else ""


def _is_native(word: str) -> bool:
    """Whether a word begins with a letter of another script than Latin."""
    return not word.isascii() and bool(_NATIVE.match(word))


def _tagged_words(sentence: Sentence) -> list[TaggedWord]:
    """A sentence's words with their tags, without the tokens that have no language."""
    tokens, tags = sentence
    return [(word, tag) for word, tag in zip(map(word_of, tokens), tags, strict=True) if word]


class _LetterScorer:
    """Scores each word of a sentence alone: by its letters, and by whether it is the first."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._cached_score = lru_cache(maxsize=1 << 17)(self._score)

    def __call__(self, words: Sequence[str]) -> list[float]:
        scores = list(map(self._cached_score, words))
        if words:
            scores[0] += self._weights.get(f"^{words[0]}", 0)
        return scores

    def _score(self, word: str) -> float:
        return _weighted_sum(_letter_features(word), self._weights)


def _weighted_sum(features: Features, weights: Weights) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


def _letter_features(word: str) -> Features:
    """A word's n-grams of letters, scaled to unit length; the whole word; and a bias."""
    padded = f"<{word}>"
    grams = {
        padded[start : start + size]
        for size in range(1, _LONGEST_GRAM + 1)
        for start in range(len(padded) - size + 1)
    }
    return dict.fromkeys(sorted(grams), len(grams) ** -0.5) | {f"={word}": 0.5, "": 1}


def _context_features(words: Sequence[str], scores: Sequence[float]) -> Iterator[Features]:
    """For each word, how its neighbours lean: in general, and as that bears on this very word.

    A word's leaning is its letter score, squashed to between -1 (embedded) and 1 (matrix).
    Stored weights are keyed by the features' names.
    """
    leanings = [0.0, 0.0, *(math.tanh(score / 2) for score in scores), 0.0, 0.0]
    total_leaning = sum(leanings)
    padded_words = ["", *words, ""]
    matrix_count = sum(score > 0 for score in scores)
    for place, (word, score) in enumerate(zip(words, scores, strict=True)):
        two_before, before, leaning, after, two_after = leanings[place : place + 5]
        rest = (total_leaning - leaning) / max(len(words) - 1, 3)
        doubt = 1 - leaning * leaning
        others_look_embedded = matrix_count == (1 if score > 0 else 0)
        yield {
            "": 1,
            "score": score,
            "own": leaning,
            "before": before,
            "after": after,
            "far": two_before + two_after,
            "rest": rest,
            "doubt near": doubt * (before + after),
            "doubt rest": doubt * rest,
            "alone": others_look_embedded,
            f"={word}": 1,
            f"!{word}": 2 if others_look_embedded else 0,
            f"<{word}": before,
            f">{word}": after,
            f"~{word}": rest,
            f"{padded_words[place]} _": 0.5,
            f"_ {padded_words[place + 2]}": 0.5,
        }


def _fit_letters(sentences: Sequence[Sequence[TaggedWord]], listed: Mapping[str, bool]) -> Weights:
    """Fit the model of letters, on a row for each word and tag.

    A common word counts for little more than a rare word, since new words are like rare ones.
    """
    counts = Counter[TaggedWord](
        (word, tag) for sentence in sentences for word, tag in sentence if tag is not None
    )
    uses = Counter[str]()
    for (word, _), count in counts.items():
        uses[word] += count
    row_weights = {(word, tag): count / uses[word] ** 0.5 for (word, tag), count in counts.items()}
    row_weights |= {(word, tag): _LISTED_WEIGHT for word, tag in listed.items() if word not in uses}
    rows = [_letter_features(word) for word, _ in row_weights]
    labels = [bool(tag) for _, tag in row_weights]
    weights = _fit_regression(rows, labels, _LETTERS_COST, list(row_weights.values()))
    openings = Counter(sentence[0] for sentence in sentences if sentence)
    return weights | _opening_weights(openings, counts)


def _opening_weights(openings: Counter[TaggedWord], counts: Counter[TaggedWord]) -> Weights:
    """For each word that both languages have, what it says of its language that it comes first.

    Hindi's "hi" never opens a sentence, and English's mostly does.
    """
    overall_rate = openings.total() / counts.total()

    def opening_rate(word: str, is_matrix: bool) -> float:
        smoothed_openings = openings[word, is_matrix] + overall_rate * _SMOOTHING_USES
        return smoothed_openings / (counts[word, is_matrix] + _SMOOTHING_USES)

    shared_words = (word for word, is_matrix in counts if is_matrix and counts[word, False])
    return {
        f"^{word}": round(math.log(opening_rate(word, True) / opening_rate(word, False)), 3)
        for word in shared_words
    }


def _fit_regression(
    rows: Sequence[Features],
    labels: Sequence[bool],
    cost: float,
    row_weights: list[float] | None = None,
) -> Weights:
    """Fit a logistic regression, and return the weights that do not round to zero."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = DictVectorizer(sort=False)
    table = vectorizer.fit_transform(rows)
    # liblinear takes only 32-bit indices.
    table.indices = table.indices.astype("int32")
    table.indptr = table.indptr.astype("int32")
    model = LogisticRegression(C=cost, solver="liblinear", fit_intercept=False, tol=1e-3)
    weights = model.fit(table, labels, row_weights).coef_[0].round(3).tolist()
    named = zip(vectorizer.feature_names_, weights, strict=True)
    return {name: weight for name, weight in named if weight}
