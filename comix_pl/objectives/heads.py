"""The loss of each kind of task head. A target is made from a tuple of arrays for each example."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from comix_pl.models.encoder import Encoder
from comix_pl.models.source import IGNORE, Source
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import LossOutput, Targets
from comix_pl.prediction.model import HeadKind

Rows = Sequence[tuple[NDArray[Any], ...]]


def _padded(rows: Rows, *values: int) -> list[Tensor]:
    columns = zip(zip(*rows, strict=True), values, strict=True)
    return [pad_sequence([*map(torch.tensor, own)], True, value) for own, value in columns]


@dataclass
class Classes:
    """`labels` are numbers of labels, or a row of flags for each example."""

    task: str
    labels: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, torch.stack([torch.tensor(labels) for (labels,) in rows]))

    def reads(self, source: Source) -> Tensor:
        first = torch.zeros_like(source.attention_mask)
        first[:, 0] = True
        return first

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        logits, labels = model.heads[self.task](states), self.labels
        if labels.ndim == 1:
            right = logits.argmax(1) == labels
            loss = functional.cross_entropy(logits, labels, label_smoothing=smoothing)
        else:
            right = ((logits > 0) == labels).all(1)
            smoothed = labels.to(logits.dtype) * (1 - smoothing) + smoothing / 2
            loss = functional.binary_cross_entropy_with_logits(logits, smoothed) * logits.size(1)
        return LossOutput(loss, len(logits), accuracy=right.float().mean())


@dataclass
class Tags:
    """Both tensors are [batch, words], so that the CRF runs over words and meets no gaps.

    Attributes:
        firsts: Where each word's first piece is in the source.
    """

    task: str
    firsts: Tensor
    labels: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, *_padded(rows, 0, IGNORE))

    def reads(self, source: Source) -> Tensor:
        return torch.zeros_like(source.attention_mask).scatter(1, self.firsts, True)

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        head = model.heads[self.task]
        logits = head(states).take_along_dim(self.firsts[..., None], 1)
        if head.crf:
            loss = -head.crf(logits, self.labels.clamp(min=0), self.labels != IGNORE, "token_mean")
        else:
            loss = functional.cross_entropy(logits.mT, self.labels, label_smoothing=smoothing)
        return LossOutput(loss, int((self.labels != IGNORE).sum()))


@dataclass
class Spans:
    """Both tensors are [batch, length, 2], for starts and ends. Position 0 means "not here".

    Attributes:
        possible: The first and last pieces of the context's words.
        right: Those of every answer in the window. The model may favour any one of them.
    """

    task: str
    possible: Tensor
    right: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, *_padded(rows, False, False))

    def reads(self, source: Source) -> Tensor:
        return self.possible.any(-1)

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        logits = model.heads[self.task](states)
        possible, right = (
            logits.where(chosen, -torch.inf).logsumexp(1) for chosen in (self.possible, self.right)
        )
        return LossOutput((possible - right).mean(), len(logits))


TARGETS: Mapping[HeadKind, Callable[[str, Rows], Targets]] = {
    "SequenceClassification": Classes.of,
    "TokenClassification": Tags.of,
    "QuestionAnswering": Spans.of,
}
