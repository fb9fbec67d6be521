"""What the linear model sees, as hashes. Anyone can test a guess against a hash, so a text's
identifiers are hidden before it gets here: see `text.preparation`.

Stored weights go by these hashes. Other features need another `VERSION`, beside this one.

Weights over hashed features, and how they are blended with a transformer's logits. No torch.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal, Self

import numpy
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from comix_pl.errors import ComixError
from comix_pl.text.preparation import mended, nfc
from comix_pl.text.punctuation import Punctuation
from comix_pl.text.words import tokenize

VERSION = 1
_REACH = 2  # words on either side
Hashes = list[int]


def _hash(feature: str, group: int = 0) -> int:
    """The group is no seed, because short strings collide between neighbouring seeds."""
    return xxh3_64_intdigest(f"{group} {feature}".encode(errors="replace"))


def _folded(text: str) -> str:
    return nfc(mended(text)).lower()


def text_features(fields: Sequence[str]) -> list[Hashes]:
    """Each field's words and word pairs, and then the character n-grams of the last."""
    groups = []
    for group, text in enumerate(fields, 1):
        words = tokenize(_folded(text))
        groups.append([_hash(gram, group) for gram in [*words, *map(" ".join, pairwise(words))]])
    return [*groups, character_features(fields)]


def single_word_features(fields: Sequence[str]) -> Hashes:
    """The last field's words, without its marks."""
    words = tokenize(_folded(fields[-1]))
    return [_hash(word, len(fields)) for word in words if word[0].isalnum()]


def character_features(fields: Sequence[str]) -> Hashes:
    """The character n-grams of the last field's words."""
    words = _folded(fields[-1]).split()
    return [gram for word in words for gram in _character_grams(word)]


@lru_cache(maxsize=1 << 14)
def _character_grams(word: str) -> Hashes:
    padded = f" {word} "
    return [
        _hash(padded[n : n + size]) for size in range(2, 6) for n in range(len(padded) - size + 1)
    ]


def word_features(tokens: Sequence[str]) -> list[Hashes]:
    """For each word: its affixes, and the spelling and shape of the five words around it."""
    words = [*[""] * _REACH, *(nfc(mended(token)) for token in tokens), *[""] * _REACH]
    return [
        [
            *_affixes(words[at + _REACH]),
            *(feature for n in range(2 * _REACH + 1) for feature in _neighbour(words[at + n], n)),
        ]
        for at in range(len(tokens))
    ]


@lru_cache(maxsize=1 << 14)
def _affixes(word: str) -> Hashes:
    ends = ((word.lower()[:size], word.lower()[-size:]) for size in range(1, 5))
    return [_hash("bias"), *{_hash(end, side) for pair in ends for side, end in enumerate(pair, 1)}]


@lru_cache(maxsize=1 << 16)
def _neighbour(word: str, place: int) -> Hashes:
    shape = re.sub(r"\d+", "9", re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", word)))
    return [_hash(word.lower(), 10 + place), _hash(shape, 20 + place)]


Floats = NDArray[numpy.float32]
Uses = Literal["transformer", "linear", "blend"]
WEIGHTS, SETTINGS = "linear.safetensors", "blend.json"


def counts(rows: Sequence[Hashes], known: NDArray[numpy.uint64]) -> csr_array:
    """[rows, known features]. `known` is sorted."""
    hashes = numpy.fromiter(chain.from_iterable(rows), numpy.uint64)
    owners = numpy.repeat(numpy.arange(len(rows)), list(map(len, rows)))
    columns = known.searchsorted(hashes).clip(max=len(known) - 1)
    found = known[columns] == hashes
    places = owners[found].astype(numpy.int32), columns[found].astype(numpy.int32)
    return csr_array((numpy.ones(found.sum(), numpy.float32), places), (len(rows), len(known)))


def tfidf(texts: Sequence[list[Hashes]], known: NDArray[numpy.uint64], idf: Floats) -> csr_array:
    """Each group of a text's features has a length of one."""
    total = csr_array((len(texts), len(known)), dtype=numpy.float32)
    for group in zip(*texts, strict=True):
        table = counts(group, known)
        table.data = (1 + numpy.log(table.data)) * idf[table.indices]
        table.data /= numpy.repeat(numpy.sqrt(table.power(2).sum(1)), numpy.diff(table.indptr))
        total += table
    return total


@dataclass(frozen=True)
class LinearModel:
    """A classifier on TF-IDF, which has `idf`; or a CRF, which has `transitions`.

    Attributes:
        features: Sorted hashes.
        weight: [features, labels]
        transitions: [labels, labels], from one word's tag to the next word's.
    """

    features: NDArray[numpy.uint64]
    weight: Floats
    bias: Floats
    idf: Floats | None = None
    transitions: Floats | None = None

    def table(self, rows: Sequence[list[Hashes]]) -> csr_array:
        """[rows, features]. A row has the groups of a text's features, or a word's one group."""
        if self.idf is None:
            return counts([group for [group] in rows], self.features)
        return tfidf(rows, self.features, self.idf)

    def text_logits(self, texts: Sequence[Sequence[str]]) -> Floats:
        """[texts, labels]. A text is given as its fields."""
        return self.table(list(map(text_features, texts))) @ self.weight + self.bias

    def word_logits(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """[words, labels] for each sentence."""
        rows = [row for tokens in sentences for row in word_features(tokens)]
        logits = counts(rows, self.features) @ self.weight + self.bias
        return numpy.split(logits, numpy.cumsum(list(map(len, sentences))))[:-1]

    def familiarity(self, texts: Sequence[Sequence[str]]) -> Floats:
        """[texts]: the known share of a text's words, or if more, of its character n-grams."""
        shares = []
        for features in (single_word_features, character_features):
            rows = list(map(features, texts))
            known = counts(rows, self.features).sum(1)
            shares.append(known / numpy.maximum(list(map(len, rows)), 1))
        return numpy.maximum(*shares)


def no_weights(is_tagger: bool, labels: int) -> LinearModel:
    """A model that has learned nothing."""
    features = numpy.zeros(1, numpy.uint64)
    weight = numpy.zeros((1, labels), numpy.float32)
    if is_tagger:
        transitions = numpy.zeros((labels, labels), numpy.float32)
        return LinearModel(features, weight, weight[0], transitions=transitions)
    return LinearModel(features, weight, weight[0], idf=numpy.ones(1, numpy.float32))


@dataclass(frozen=True)
class Blend:
    """A prediction's logits are the transformer's and the linear model's, each times its scale.

    The scales are fitted on validation data, so they calibrate the probabilities too.

    Attributes:
        punctuation: How a tagger's training data was cut into tokens.
        preparation: What is done to text before its features are made; see `text.preparation`.
        strength: The regularization that the linear model was fitted with.
        is_format_2: Such a model is as sure of unfamiliar text as of any, and tags a word with
            its punctuation attached.
    """

    linear: LinearModel
    labels: tuple[str, ...]
    multi_label: bool = False
    scales: tuple[float, float] = (0.0, 1.0)
    punctuation: Punctuation = field(default_factory=Punctuation)
    preparation: tuple[str, ...] = ()
    strength: float | None = None
    is_format_2: bool = False

    @property
    def uses(self) -> Uses:
        return "blend" if all(self.scales) else "transformer" if self.scales[0] else "linear"

    def save(self, folder: Path) -> None:
        arrays = {name: own for name, own in vars(self.linear).items() if own is not None}
        save_file({n: numpy.ascontiguousarray(a) for n, a in arrays.items()}, folder / WEIGHTS)
        settings = vars(self) | {"linear": VERSION, "punctuation": asdict(self.punctuation)}
        (folder / SETTINGS).write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """That of a model folder whose checksums have been checked."""
        if not (folder / SETTINGS).is_file():
            return None
        own = json.loads((folder / SETTINGS).read_bytes())
        if own["linear"] > VERSION:
            raise ComixError(f"{folder} has a newer linear model than this release reads")
        return cls(
            LinearModel(**load_file(folder / WEIGHTS)),
            tuple(own["labels"]),
            own["multi_label"],
            tuple(own["scales"]),
            Punctuation(**own["punctuation"]),
            tuple(own.get("preparation", ())),
            own.get("strength"),
            own.get("is_format_2", True),
        )
