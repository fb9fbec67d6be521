"""A batch: what the encoder reads, and a target that knows how to judge the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from lightning_utilities.core.apply_func import apply_to_collection
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model
from comix_pl.models.recomputing import checkpoint_options
from comix_pl.models.source import Source
from comix_pl.models.vocabulary import Vocabulary

# Noise is drawn for a whole batch, and tensors are made for one process's share of it.
WHOLE = slice(None)


@dataclass
class LossOutput:
    """
    Attributes:
        loss: The mean over `count` decisions.
        tokens: How many the model read, which count towards the budget.
        accuracy: The share of right decisions, for a classifier.
    """

    loss: Tensor
    count: int
    tokens: int = 0
    accuracy: Tensor | None = None
    task: str | None = None

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        count = sum(part.count for part in parts)

        def mean(name: str) -> Any:
            return sum(getattr(part, name) * part.count for part in parts) / max(count, 1)

        accuracy = None if parts[0].accuracy is None else mean("accuracy")
        return cls(mean("loss"), count, sum(part.tokens for part in parts), accuracy)


class Targets(Protocol):
    def reads(self, source: Source) -> Tensor | None:
        """[batch, length], the encoder's states that `compute_loss` depends on; None for all."""

    def compute_loss(
        self, model: Any, states: Any, source: Source, vocabulary: Vocabulary, smoothing: float
    ) -> LossOutput:
        """Compare what the model makes of its encoder's `states` with this target."""


@dataclass
class Batch:
    """`task` tells the objectives of a multi-task run apart."""

    source: Source
    target: Targets
    guidance: Guidance | None = None
    task: str | None = None

    def compute_loss(
        self, model: Model, vocabulary: Vocabulary, smoothing: float = 0.0, parts: int = 1
    ) -> LossOutput:
        """With several `parts`, the activations of one at a time are held, and computed twice."""
        if parts == 1:
            output = self._loss(model, vocabulary, smoothing)
        else:
            shares = (slice(n, None, parts) for n in range(min(parts, len(self.source.ids))))
            losses = (self._rows(rows)._loss for rows in shares)
            options = checkpoint_options(self.source.ids.device)
            output = LossOutput.pooled(
                [checkpoint(loss, model, vocabulary, smoothing, **options) for loss in losses]
            )
        return replace(output, tokens=output.tokens + self.source.tokens, task=self.task)

    def _loss(self, model: Model, vocabulary: Vocabulary, smoothing: float) -> LossOutput:
        states = self.source.encoded_by(model, self.guidance, self.target.reads(self.source))
        return self.target.compute_loss(model, states, self.source, vocabulary, smoothing)

    def _rows(self, rows: slice) -> Self:
        """Only the tensors are cut, so the counts of tokens are still the whole batch's."""
        return apply_to_collection(self, Tensor, lambda tensor: tensor[rows])
