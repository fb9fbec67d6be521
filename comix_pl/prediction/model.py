"""What a task asks of a model. Those in `models/` run on torch, and those in `runtimes/` do not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy
from numpy.typing import NDArray

from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tokenizer import Word
from comix_pl.text.labels import meaning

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


class Scorer(Protocol):
    """An encoder with a head for the task."""

    def head_config(self, task: str) -> HeadConfig: ...

    def transitions(self, task: str) -> Floats | None:
        """Those of the head's CRF, as `prediction.crf` takes them."""

    def logits(self, task: str, sentences: Sentences) -> Sequence[Floats]:
        """For each sentence, [labels]; or [pieces, labels, or start and end], perhaps padded."""


class Writer(Protocol):
    """A model that writes text."""

    @property
    def decoding(self) -> Decoding: ...

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        """The best target for each source, which is made to end once it has its limit of tokens."""
