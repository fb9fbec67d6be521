"""The linear model: its weights, its hashed features, and its blend with a transformer's logits.

A feature is stored only as a hash. Anyone can test a guess against a hash, so a text's identifiers
are hidden before it gets here: see `text.preparation`.

Stored weights are looked up by these hashes. So new features need a new `VERSION`, and the present
ones must stay beside them. `training/linear.py` fits the weights.
"""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from xxhash import xxh3_64_intdigest

from comix_pl.errors import ComixError
from comix_pl.logs import ONCE
from comix_pl.text.preparation import mend_encoding, nfc
from comix_pl.text.punctuation import Punctuation
from comix_pl.text.words import tokenize

Float32s = NDArray[numpy.float32]
Hashes = list[int]
Uses = Literal["transformer", "linear", "blend"]

VERSION = 1
WEIGHTS = "linear.safetensors"
SETTINGS = "blend.json"

_CHARACTER_GRAM_SIZES = range(2, 6)
_AFFIX_SIZES = range(1, 5)
_CONTEXT = 2  # words on either side of the word that is tagged
# The hash groups of a tagger's features. A neighbour's place is added to the last two.
_PREFIX_GROUP = 1
_SUFFIX_GROUP = 2
_SPELLING_GROUP = 10
_SHAPE_GROUP = 20


log = logging.getLogger(__name__)


class Sparse(NamedTuple):
    """A table that is mostly zeros, as its other cells, in the order of their rows.

    SciPy has the like, but would add 140 MB to an install that only predicts.
    """

    values: Float32s
    rows: NDArray[numpy.intp]
    columns: NDArray[numpy.intp]
    shape: tuple[int, int]

    def row_sums(self, values: Float32s) -> Float32s:
        """[rows], the sums of `values`, which has a number for each of the cells."""
        return numpy.bincount(self.rows, values, self.shape[0]).astype(numpy.float32)

    def times(self, weight: Float32s) -> Float32s:
        """[rows, labels], its product with a [columns, labels] matrix."""
        product = numpy.zeros((self.shape[0], weight.shape[1]), numpy.float32)
        edges = self.rows.searchsorted(range(self.shape[0] + 1)).tolist()
        for row, (start, end) in enumerate(pairwise(edges)):
            product[row] = self.values[start:end] @ weight[self.columns[start:end]]
        return product


@dataclass(frozen=True)
class LinearModel:
    """A classifier on TF-IDF, which has `idf`; or a CRF tagger, which has `transitions`.

    Attributes:
        features: [features], sorted hashes.
        weight: [features, labels]
        bias: [labels]
        idf: [features], inverse document frequencies.
        transitions: [labels, labels], from one word's tag to the next word's.
    """

    features: NDArray[numpy.uint64]
    weight: Float32s
    bias: Float32s
    idf: Float32s | None = None
    transitions: Float32s | None = None

    def table(self, rows: Sequence[list[Hashes]]) -> Sparse:
        """[rows, features], the values that `weight` multiplies.

        A classifier's row has a text's groups of features. A tagger's has a word's single group.
        """
        if self.idf is None:
            return counts([group for [group] in rows], self.features)
        return tfidf(rows, self.features, self.idf)

    def text_logits(self, texts: Sequence[Sequence[str]]) -> Float32s:
        """[texts, labels], a classifier's logits. Each text is a sequence of its fields."""
        return self.table(list(map(text_features, texts))).times(self.weight) + self.bias

    def word_logits(self, sentences: Sequence[Sequence[str]]) -> list[Float32s]:
        """A tagger's [words, labels] logits for each sentence of tokens."""
        rows = [row for tokens in sentences for row in word_features(tokens)]
        logits = counts(rows, self.features).times(self.weight) + self.bias
        sentence_ends = numpy.cumsum(list(map(len, sentences)))
        return numpy.split(logits, sentence_ends)[:-1]

    def familiarity(self, texts: Sequence[Sequence[str]]) -> tuple[Float32s, Float32s]:
        """[texts] twice: the known share of each text's words, and of its character n-grams."""
        word_share = self._known_share(list(map(_single_word_features, texts)))
        character_share = self._known_share(list(map(_character_features, texts)))
        return word_share, character_share

    def _known_share(self, rows: Sequence[Hashes]) -> Float32s:
        known = counts(rows, self.features)
        lengths = numpy.array([max(len(row), 1) for row in rows], numpy.float32)
        return known.row_sums(known.values) / lengths


def untrained_model(is_tagger: bool, labels: int) -> LinearModel:
    """A model for so many labels that has learned nothing."""
    features = numpy.zeros(1, numpy.uint64)
    weight = numpy.zeros((1, labels), numpy.float32)
    if is_tagger:
        transitions = numpy.zeros((labels, labels), numpy.float32)
        return LinearModel(features, weight, bias=weight[0], transitions=transitions)
    return LinearModel(features, weight, bias=weight[0], idf=numpy.ones(1, numpy.float32))


@dataclass(frozen=True)
class Blend:
    """A folder's linear model, and how it is weighed against the transformer.

    A prediction's logits are the sum of the two models' logits, each times its scale. The scales
    are fitted on validation data, so they calibrate the probabilities too.

    Attributes:
        scales: The transformer's, and the linear model's.
        punctuation: How a tagger's training data was cut into tokens.
        preparation: What is done to text before its features are made; see `text.preparation`.
        strength: The regularization that the linear model was fitted with.
        has_english_rows: Whether it learned from English rows, beside a transformer that reads
            mixed text too. The linear model then counts only as far as it knows a text's words.
        off_topic_level: A text whose top logit is lower fits no label. Only a classifier with one
            label for a text has it, and only if it was validated.
        is_format_2: Whether it was stored in format 2. Such a model is as sure of unfamiliar text
            as of any, and tags a word with its punctuation attached.
        hashes_identifiers: Whether numbers and addresses were hashed as they are, as in format 2.
            A model that goes on from such a one inherits those hashes.
    """

    linear: LinearModel
    labels: tuple[str, ...]
    multi_label: bool = False
    scales: tuple[float, float] = (0.0, 1.0)
    punctuation: Punctuation = field(default_factory=Punctuation)
    preparation: tuple[str, ...] = ()
    strength: float | None = None
    has_english_rows: bool = False
    off_topic_level: float | None = None
    is_format_2: bool = False
    hashes_identifiers: bool = False

    @property
    def uses(self) -> Uses:
        """Which of the two models have a say in a prediction."""
        transformer_scale, linear_scale = self.scales
        if not transformer_scale:
            return "linear"
        return "blend" if linear_scale else "transformer"

    def warn_of_identifiers(self, name: object) -> None:
        """Warn if the model of this name would give its training text's identifiers away."""
        if self.hashes_identifiers:
            log.warning(
                "%s is of format 2, or goes on from such a model, so numbers and addresses in its "
                "training text can be found by testing guesses against its linear model. For a "
                "model to share, train on all rows without FROM",
                name,
                extra=ONCE,
            )

    def save(self, folder: Path) -> None:
        arrays = {
            name: numpy.ascontiguousarray(array)
            for name, array in vars(self.linear).items()
            if array is not None
        }
        save_file(arrays, folder / WEIGHTS)
        settings = vars(self) | {"linear": VERSION, "punctuation": asdict(self.punctuation)}
        (folder / SETTINGS).write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """Load a model folder's blend, if it has one. Check the folder's checksums first."""
        if not (folder / SETTINGS).is_file():
            return None
        settings = json.loads((folder / SETTINGS).read_bytes())
        if settings["linear"] > VERSION:
            raise ComixError(f"{folder} has a newer linear model than this release reads")
        is_format_2 = settings.get("is_format_2", True)
        return cls(
            linear=LinearModel(**load_file(folder / WEIGHTS)),
            labels=tuple(settings["labels"]),
            multi_label=settings["multi_label"],
            scales=tuple(settings["scales"]),
            punctuation=Punctuation(**settings["punctuation"]),
            preparation=tuple(settings.get("preparation", ())),
            strength=settings.get("strength"),
            has_english_rows=settings.get("has_english_rows", False),
            off_topic_level=settings.get("off_topic_level"),
            is_format_2=is_format_2,
            hashes_identifiers=settings.get("hashes_identifiers", is_format_2),
        )


def counts(rows: Sequence[Hashes], known: NDArray[numpy.uint64]) -> Sparse:
    """[rows, known], how often each of the sorted `known` hashes occurs in each row."""
    hashes = numpy.fromiter(chain.from_iterable(rows), numpy.uint64)
    row_numbers = numpy.repeat(numpy.arange(len(rows)), list(map(len, rows)))
    columns = known.searchsorted(hashes).clip(max=len(known) - 1)
    is_known = known[columns] == hashes
    cell_numbers = row_numbers[is_known] * len(known) + columns[is_known]
    cells, times = numpy.unique(cell_numbers, return_counts=True)
    rows_and_columns = numpy.divmod(cells, len(known))
    return Sparse(times.astype(numpy.float32), *rows_and_columns, shape=(len(rows), len(known)))


def tfidf(texts: Sequence[list[Hashes]], known: NDArray[numpy.uint64], idf: Float32s) -> Sparse:
    """Weigh texts' features by sublinear TF-IDF.

    Args:
        texts: Each text's groups of features, from `text_features`.
        known: [features], the sorted hashes that have a column.
        idf: [features], their inverse document frequencies.

    Returns:
        [texts, features], in which each group of a text has a Euclidean length of one.
    """
    tables = []
    for group in list(zip(*texts, strict=True)) or [()]:
        table = counts(group, known)
        values = (1 + numpy.log(table.values)) * idf[table.columns]
        row_lengths = numpy.sqrt(table.row_sums(values**2))
        tables.append((values / row_lengths[table.rows], table.rows, table.columns))
    values, rows, columns = map(numpy.concatenate, zip(*tables, strict=True))
    order = rows.argsort(kind="stable")
    return Sparse(values[order], rows[order], columns[order], shape=(len(texts), len(known)))


def text_features(fields: Sequence[str]) -> list[Hashes]:
    """A classifier's features of a text, in groups.

    Each field's words and word pairs are a group. A final group has the last field's character
    n-grams.
    """
    groups = []
    for group, text in enumerate(fields, 1):
        words = tokenize(_folded(text))
        word_pairs = map(" ".join, pairwise(words))
        groups.append([_hash(gram, group) for gram in [*words, *word_pairs]])
    return [*groups, _character_features(fields)]


def _single_word_features(fields: Sequence[str]) -> Hashes:
    """The last field's words, hashed as in `text_features`, without its punctuation marks."""
    words = tokenize(_folded(fields[-1]))
    return [_hash(word, group=len(fields)) for word in words if word[0].isalnum()]


def _character_features(fields: Sequence[str]) -> Hashes:
    """The character n-grams of the last field's words."""
    words = _folded(fields[-1]).split()
    return [gram for word in words for gram in _character_grams(word)]


@lru_cache(maxsize=1 << 14)
def _character_grams(word: str) -> Hashes:
    padded = f" {word} "
    return [
        _hash(padded[start : start + size])
        for size in _CHARACTER_GRAM_SIZES
        for start in range(len(padded) - size + 1)
    ]


def word_features(tokens: Sequence[str]) -> list[Hashes]:
    """A tagger's features of each word in a sentence.

    They are the word's affixes, and the spelling and shape of the five words centred on it.
    """
    words = [nfc(mend_encoding(token)) for token in tokens]
    padding = [""] * _CONTEXT
    padded = [*padding, *words, *padding]
    rows = []
    for position, word in enumerate(words):
        features = list(_affix_features(word))  # a copy, since the list is cached
        for place, neighbour in enumerate(padded[position : position + 2 * _CONTEXT + 1]):
            features += _neighbour_features(neighbour, place)
        rows.append(features)
    return rows


@lru_cache(maxsize=1 << 14)
def _affix_features(word: str) -> Hashes:
    """The word's distinct prefixes and suffixes, after a bias feature that every word has."""
    lower = word.lower()
    affixes = set()
    for size in _AFFIX_SIZES:
        affixes.add(_hash(lower[:size], _PREFIX_GROUP))
        affixes.add(_hash(lower[-size:], _SUFFIX_GROUP))
    return [_hash("bias"), *affixes]


@lru_cache(maxsize=1 << 16)
def _neighbour_features(word: str, place: int) -> Hashes:
    """The word's spelling and its shape, which for "Riya21" is "Xx9"."""
    shape = re.sub("[A-Z]+", "X", word)
    shape = re.sub("[a-z]+", "x", shape)
    shape = re.sub(r"\d+", "9", shape)
    return [_hash(word.lower(), _SPELLING_GROUP + place), _hash(shape, _SHAPE_GROUP + place)]


def _hash(feature: str, group: int = 0) -> int:
    """Hash a feature together with its group.

    The group is not used as the seed, because short strings collide between neighbouring seeds.
    """
    return xxh3_64_intdigest(f"{group} {feature}".encode(errors="replace"))


def _folded(text: str) -> str:
    return nfc(mend_encoding(text)).lower()
