"""Which texts a model and its parents trained on, as fingerprints that do not hold the texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from comix_pl.examples import Example
from comix_pl.text.words import text_keys

FILE = "trained_on.bin"
_TYPE = "<u8"


@dataclass(frozen=True)
class Seen:
    """A sorted 64-bit hash of each of the texts' `text_keys`."""

    fingerprints: NDArray[numpy.uint64] = field(default_factory=lambda: numpy.empty(0, _TYPE))

    @classmethod
    def of(cls, keys: Iterable[str]) -> Self:
        return cls(numpy.unique(_fingerprints(keys)))

    @classmethod
    def load(cls, *folders: Path) -> Self:
        """What these models have seen. A backbone, or a folder of format 1, does not say."""
        files = (folder / FILE for folder in folders if (folder / FILE).is_file())
        lists = [cls().fingerprints, *(numpy.fromfile(file, _TYPE) for file in files)]
        return cls(numpy.unique(numpy.concatenate(lists)))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(self.fingerprints.tobytes())

    def __or__(self, other: Self) -> Self:
        return type(self)(numpy.union1d(self.fingerprints, other.fingerprints))

    def unseen(self, examples: Sequence[Example], fields: Sequence[str]) -> list[Example]:
        """The examples that have no known text in any of these fields."""
        is_known = numpy.zeros(len(examples), bool)
        for name in fields if len(self.fingerprints) else ():
            keys = [text_keys(getattr(example, name)) for example in examples]
            for pick in (min, max):  # a text has one key or two
                is_known |= numpy.isin(_fingerprints(map(pick, keys)), self.fingerprints)
        return [example for example, known in zip(examples, is_known, strict=True) if not known]


def _fingerprints(keys: Iterable[str]) -> NDArray[numpy.uint64]:
    return numpy.fromiter((xxh3_64_intdigest(key.encode()) for key in keys), _TYPE)
