"""Which texts a model and its parents have seen, as 64-bit fingerprints of their `text_keys`.

A guessed text can be tested against the fingerprints, so they are kept in a private file, outside
the model folder.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from xxhash import xxh3_64_intdigest

from comix_pl.atomic import atomic
from comix_pl.data.store import Store, find_private, private_path
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.runs import Run
from comix_pl.text.words import text_keys

Fingerprints = NDArray[numpy.uint64]

FILE = "fingerprints.safetensors"
_FORMAT_2_FILE = "trained_on.bin"
_DTYPE = "<u8"


def fingerprints(keys: Iterable[str] = ()) -> Fingerprints:
    return numpy.fromiter((xxh3_64_intdigest(key.encode()) for key in keys), _DTYPE)


@dataclass(frozen=True)
class Seen:
    """The fingerprints of the texts that a model has seen.

    Attributes:
        trained: The texts that it learned from.
        validated: The texts that chose its weights or calibrated it.
        at_start: The texts that the model which its job started from had learned from. They
            decided the job's splits.
        is_complete: False if a model in its lineage does not say what it saw.
    """

    trained: Fingerprints = field(default_factory=fingerprints)
    validated: Fingerprints = field(default_factory=fingerprints)
    at_start: Fingerprints = field(default_factory=fingerprints)
    is_complete: bool = True

    @classmethod
    def load(cls, folder: Path, store: Store) -> Self:
        """Read what the model in `folder` has seen. For a plain backbone, that is nothing."""
        run = Run.find(str(folder))
        if not run:
            return cls()
        if file := find_private(folder, run, FILE, store):
            try:
                arrays = load_file(file)
            except SafetensorError as error:
                raise ComixError(f"{file} is damaged: {error}") from error
            is_complete = bool(arrays.pop("is_complete")[0])
            return cls(**arrays, is_complete=is_complete)
        if (folder / _FORMAT_2_FILE).is_file():
            trained = numpy.fromfile(folder / _FORMAT_2_FILE, _DTYPE)
            is_complete = all(step.format_version > 1 for step in run.lineage)
            return cls(trained, at_start=trained, is_complete=is_complete)
        return cls(is_complete=False)

    def save(self, run_id: str, store: Store) -> None:
        with atomic(private_path(run_id, FILE, store)) as draft:
            save_file(vars(self) | {"is_complete": numpy.array([self.is_complete])}, draft)

    def __or__(self, other: Self) -> Self:
        """What either has seen, with this one's `at_start`."""
        return type(self)(
            trained=numpy.union1d(self.trained, other.trained),
            validated=numpy.union1d(self.validated, other.validated),
            at_start=self.at_start,
            is_complete=self.is_complete and other.is_complete,
        )

    def untrained(self, examples: Sequence[Example], fields: Sequence[str]) -> list[Example]:
        """The examples that have no text in these fields which the model learned from."""
        return _drop_known(self.trained, examples, fields)

    def unseen(self, examples: Sequence[Example], fields: Sequence[str]) -> list[Example]:
        """The examples that have no text in these fields which trained or validated the model."""
        return _drop_known(numpy.union1d(self.trained, self.validated), examples, fields)


def _drop_known(
    known: Fingerprints, examples: Sequence[Example], fields: Sequence[str]
) -> list[Example]:
    if len(known) == 0:
        return list(examples)
    is_known = numpy.zeros(len(examples), bool)
    for name in fields:
        keys = [text_keys(getattr(example, name)) for example in examples]
        for pick in (min, max):  # a text has one key or two
            is_known |= numpy.isin(fingerprints(map(pick, keys)), known)
    return [example for example, drop in zip(examples, is_known, strict=True) if not drop]
