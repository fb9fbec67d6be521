"""Weights over hashed features, and how they are blended with a transformer's logits. No torch."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal, Self

import numpy
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from comix_pl.errors import ComixError
from comix_pl.linear.features import VERSION, Hashes, text_features, word_features
from comix_pl.text.punctuation import Punctuation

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

    def text_logits(self, texts: Sequence[Sequence[str]]) -> Floats:
        """[texts, labels]. A text is given as its fields."""
        assert self.idf is not None
        table = tfidf(list(map(text_features, texts)), self.features, self.idf)
        return table @ self.weight + self.bias

    def word_logits(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """[words, labels] for each sentence."""
        rows = [row for tokens in sentences for row in word_features(tokens)]
        logits = counts(rows, self.features) @ self.weight + self.bias
        return numpy.split(logits, numpy.cumsum(list(map(len, sentences))))[:-1]


@dataclass(frozen=True)
class Blend:
    """A prediction's logits are the transformer's and the linear model's, each times its scale.

    The scales are fitted on validation data, so they calibrate the probabilities too.

    Attributes:
        punctuation: How a tagger's training data was cut into tokens.
    """

    linear: LinearModel
    labels: tuple[str, ...]
    multi_label: bool = False
    scales: tuple[float, float] = (0.0, 1.0)
    punctuation: Punctuation = field(default_factory=Punctuation)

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
        )


@dataclass
class LinearOnly:
    """What stands for the model where a folder has no transformer."""

    blend: Blend | None = None
    task: str | None = None

    def save(self, folder: Path) -> None:
        if self.blend:
            self.blend.save(folder)
