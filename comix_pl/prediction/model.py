"""What a task asks of a model.

A task reaches its model only through `Scorer` or `Writer`. So one task serves a torch model from
`models/`, an export from `runtimes/`, and `LinearOnly`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Protocol, Self, runtime_checkable

import numpy
from numpy.typing import NDArray

from comix_pl.errors import ComixError
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.special_tokens import Languages
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.labels import meaning

if TYPE_CHECKING:
    from torch import Tensor

_NO_TRANSFORMER = "the folder has a linear model, and no transformer"

Floats = NDArray[numpy.floating[Any]]
Sentences = Sequence[Sequence[Word]]
# The end of the stock class's name.
HeadKind = Literal["SequenceClassification", "TokenClassification", "QuestionAnswering"]


@dataclass(frozen=True)
class HeadConfig:
    """What a task needs of a head. One that `abstains` may find that there is no answer."""

    kind: HeadKind
    labels: tuple[str, ...] = ()
    crf: bool = False
    abstains: bool = False
    multi_label: bool = False

    def extends(self, other: Self) -> bool:
        """Whether it is the same kind of head, with all of the other's labels and maybe more."""
        mine, theirs = (list(map(meaning, config.labels)) for config in (self, other))
        if (self.kind, self.multi_label) != (other.kind, other.multi_label):
            return False
        if set(other.labels) <= set(self.labels):
            return True
        return set(theirs) <= set(mine) and len(set(mine)) == len(mine)


class TaskModel(Protocol):
    """What every model has."""

    @property
    def tokenizer(self) -> WordTokenizer: ...

    @property
    def limit(self) -> int:
        """The most pieces that it was trained to read at once, in either channel."""

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        """What its `transformers` model takes, if it has one."""


class Scorer(TaskModel, Protocol):
    """An encoder with a head for the task. `blend` has a classifier's or a tagger's linear part."""

    blend: Blend | None

    def head_config(self, task: str) -> HeadConfig: ...

    def transitions(self, task: str) -> Floats | None:
        """Those of the head's CRF, as `crf.py` takes them."""

    def logits(self, task: str, sentences: Sentences) -> Sequence[Floats]:
        """For each sentence, [labels]; or [pieces, labels, or start and end], perhaps padded."""


class Writer(TaskModel, Protocol):
    """A model that writes text."""

    @property
    def languages(self) -> Languages: ...

    @property
    def decoding(self) -> Decoding: ...

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        """The best target for each source, which is made to end once it has its limit of tokens."""


@runtime_checkable
class EnsembleWriter(Protocol):
    """A `Writer` that can average its logits with those of others of its kind."""

    def write_with(
        self,
        others: Sequence[tuple[Writer, Sentences]],
        sentences: Sentences,
        limits: Sequence[int],
        decoding: Decoding,
    ) -> list[list[int]]:
        """As `write`. Each of the `others` comes with its own reading of the sources."""


@dataclass
class LinearOnly:
    """The `Scorer` of a folder that has a linear model and no transformer."""

    blend: Blend | None = None
    task: str | None = None

    def save(self, folder: Path) -> None:
        if self.blend:
            self.blend.save(folder)

    def head_config(self, task: str) -> HeadConfig:
        assert self.blend
        is_tagger = self.blend.linear.transitions is not None
        kind: HeadKind = "TokenClassification" if is_tagger else "SequenceClassification"
        return HeadConfig(kind, self.blend.labels, multi_label=self.blend.multi_label)

    def transitions(self, task: str) -> None:
        return None

    @property
    def tokenizer(self) -> WordTokenizer:
        raise ComixError(_NO_TRANSFORMER)

    @property
    def limit(self) -> int:
        raise ComixError(_NO_TRANSFORMER)

    def inputs(self, sentences: Sentences) -> NoReturn:
        raise ComixError(_NO_TRANSFORMER)

    def logits(self, task: str, sentences: Sentences) -> NoReturn:
        raise ComixError(_NO_TRANSFORMER)
