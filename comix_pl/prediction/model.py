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
from comix_pl.prediction.search import Candidates, Decoding
from comix_pl.prediction.special_tokens import Languages
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.labels import meaning

if TYPE_CHECKING:
    from torch import Tensor

_NO_TRANSFORMER = "the folder has a linear model, and no transformer"

Floats = NDArray[numpy.floating[Any]]
Sentences = Sequence[Sequence[Word]]
# How the name of the head's `transformers` class ends, as in `BertForTokenClassification`.
HeadKind = Literal["SequenceClassification", "TokenClassification", "QuestionAnswering"]


@dataclass(frozen=True)
class HeadConfig:
    """The head that a task needs on an encoder.

    Attributes:
        crf: Whether a tagger scores the steps from tag to tag too.
        abstains: Whether a question may get no answer.
        multi_label: Whether a classifier gives any number of labels to a text.
    """

    kind: HeadKind
    labels: tuple[str, ...] = ()
    crf: bool = False
    abstains: bool = False
    multi_label: bool = False

    def extends(self, other: Self) -> bool:
        """Whether it is the same kind of head, with all of the other's labels and maybe more."""
        if (self.kind, self.multi_label) != (other.kind, other.multi_label):
            return False
        if set(other.labels) <= set(self.labels):
            return True
        # Labels may be spelled another way, as long as no two of them mean the same.
        meanings = set(map(meaning, self.labels))
        other_meanings = set(map(meaning, other.labels))
        return other_meanings <= meanings and len(meanings) == len(self.labels)


class TaskModel(Protocol):
    """What every model has."""

    @property
    def tokenizer(self) -> WordTokenizer: ...

    @property
    def limit(self) -> int:
        """The most pieces that it was trained to read at once, in either channel."""

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        """The sentences as the tensors that its `transformers` model takes, if it has one."""


class Scorer(TaskModel, Protocol):
    """An encoder with a head for the task. `blend` has a classifier's or a tagger's linear part."""

    blend: Blend | None

    def head_config(self, task: str) -> HeadConfig: ...

    def transitions(self, task: str) -> Floats | None:
        """[labels + 2, labels], the scores of the head's CRF if it has one; see `crf.py`."""

    def logits(self, task: str, sentences: Sentences) -> Sequence[Floats]:
        """Run the task's head on a batch.

        Returns:
            For each sentence, a classifier's [labels], a tagger's [pieces, labels], or [pieces, 2]
            for an answer's start and end. The pieces may be followed by padding.
        """


class Writer(TaskModel, Protocol):
    """A model that writes text."""

    @property
    def languages(self) -> Languages: ...

    @property
    def decoding(self) -> Decoding: ...

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[Candidates]:
        """Find the best targets for each source.

        Args:
            sentences: The sources.
            limits: For each source, the number of tokens at which its target is made to end.
            decoding: The settings of the search.
        """

    def likelihoods(self, source: Sequence[Word], targets: Sentences) -> list[float]:
        """The log-probability of each target, with its end token, given the source."""


@runtime_checkable
class EnsembleWriter(Protocol):
    """A `Writer` that can average its logits with those of others of its kind."""

    def write_with(
        self,
        others: Sequence[tuple[Writer, Sentences]],
        sentences: Sentences,
        limits: Sequence[int],
        decoding: Decoding,
    ) -> list[Candidates]:
        """As `write`. Each of the `others` comes with the sources as its tokenizer cut them."""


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
