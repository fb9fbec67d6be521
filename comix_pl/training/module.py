"""The base of every stage's LightningModule."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from jsonargparse.typing import ClosedUnitInterval, NonNegativeFloat, PositiveFloat
from lightning import LightningModule
from torch import Tensor
from torchmetrics import MeanMetric

from comix_pl.errors import ComixError
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import RowsInUse, Vocabulary, WholeVocabulary
from comix_pl.tasks.seq2seq import Batch, loss
from comix_pl.text.pairs import Pair
from comix_pl.training.datamodule import StageData
from comix_pl.training.optimizer import adamw, warm_up_and_decay


@dataclass
class Report:
    """Scores by name, how they were computed, and some outputs to look at."""

    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)


class StageModule(LightningModule):
    """Trains an encoder-decoder on whatever `objective` makes of a batch."""

    select_by = "loss"

    def __init__(
        self,
        model: Seq2Seq,
        pair: Pair,
        lr: PositiveFloat = 1e-4,
        phonetic_lr: PositiveFloat | None = None,
        warmup: ClosedUnitInterval = 0.1,
        weight_decay: NonNegativeFloat = 0.01,
        label_smoothing: ClosedUnitInterval = 0.1,
        dropout: ClosedUnitInterval = 0.1,
        inner_dropout: ClosedUnitInterval = 0.0,
        rows_in_use: bool = True,
    ) -> None:
        """
        Args:
            lr: The peak learning rate.
            phonetic_lr: The peak rate of the phonetic channel's weights, if it differs.
            warmup: The share of steps over which the rate rises. It then falls to zero.
            weight_decay: AdamW's decay, on matrices only.
            label_smoothing: For the training loss; validation has none.
            dropout: On embeddings and on each block's output.
            inner_dropout: On attention weights and feed-forward activations. Slow on a CPU.
            rows_in_use: Train only the embedding rows that the training text uses.
        """
        super().__init__()
        self.model, self.pair = model, pair
        self.lr, self.phonetic_lr, self.warmup = lr, phonetic_lr or lr, warmup
        self.weight_decay, self.label_smoothing = weight_decay, label_smoothing
        self.dropouts, self.rows_in_use = (float(dropout), float(inner_dropout)), rows_in_use
        self.task: str | None = None  # what the model can predict; the parent's to begin with
        self.rows: RowsInUse | None = None
        self.validation_loss = MeanMetric()
        self.report = Report()  # of the latest validation

    def objective(self, batch: Any) -> Batch:
        """Source, target and guidance, from what the DataModule collated."""
        return batch

    def begin(self, data: StageData[Any]) -> None:
        """Called once before training, with the trainer attached."""
        self.task = None  # training on anything but the task unfits a model for it

    def assess(self) -> Report:
        """What a validation finds besides the loss."""
        return Report()

    def conclude(self, data: StageData[Any]) -> Report:
        """What to add to the record, with the chosen weights in place."""
        return Report()

    @property
    def vocabulary(self) -> Vocabulary:
        return self.rows if self.rows and self.training else WholeVocabulary(self.model.net)

    @contextmanager
    def fitting(self, data: StageData[Any]) -> Iterator[None]:
        """Ready the model for training, and leave it a plain one in evaluation mode."""
        self.model.set_dropout(*self.dropouts)
        if self.rows_in_use:
            self.rows = RowsInUse(self.model.net, data.pieces_in_use)
        self.train()
        yield
        if self.rows:
            self.rows.release()
        self.rows = None
        self.eval()

    def training_step(self, collated: Any, _: int) -> dict[str, Any]:
        batch = self.objective(collated)
        value = loss(self.model, batch, self.vocabulary, self.label_smoothing)
        return {"loss": value, "tokens": batch.source.tokens + batch.target.tokens}

    def on_validation_start(self) -> None:
        if self.rows:
            self.rows.write_back()

    def validation_step(self, collated: Any, _: int) -> None:
        batch = self.objective(collated)
        self.validation_loss.update(loss(self.model, batch, self.vocabulary), batch.target.tokens)

    def on_validation_epoch_end(self) -> None:
        self.report = self.assess()
        scores = {"loss": float(self.validation_loss.compute()), **self.report.scores}
        self.report.scores = {f"val/{name}": float(value) for name, value in scores.items()}
        self.validation_loss.reset()

    def configure_optimizers(self) -> Any:
        new = set(self.model.phonetic.parameters()) if self.model.phonetic else set()
        rates = {p: self.phonetic_lr if p in new else self.lr for p in self.parameters()}
        optimizer = adamw(rates, self.weight_decay)
        scheduler = warm_up_and_decay(optimizer, self.trainer.max_steps, self.warmup)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Clipped here because Lightning declines to clip for a fused optimizer in mixed precision.
        norm: Tensor = torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        if not norm.isfinite():
            raise ComixError(f"training diverged at step {self.global_step + 1}; lower --model.lr")
