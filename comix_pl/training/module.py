"""The base of every stage's LightningModule."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import torch
from lightning import Callback, LightningModule
from torch import Tensor

from comix_pl.chain.settings import ModelOptions
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.models.internals import quick_products
from comix_pl.models.vocabulary import RowsInUse, Vocabulary, WholeVocabulary
from comix_pl.objectives.batches import Batch
from comix_pl.pairs import Pair
from comix_pl.reports.details import Details
from comix_pl.training.data.base import StageData
from comix_pl.training.distributed import processes
from comix_pl.training.hardware import training_attention
from comix_pl.training.optimizer import adamw, warm_up_and_decay


@dataclass
class Report:
    """Scores by name, how they were computed, some outputs, and a classifier's confusions."""

    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    details: Details = field(default_factory=Details)


class StageModule(LightningModule):
    """Trains a model on whatever `objective` makes of a batch."""

    select_by = "loss"

    def __init__(self, model: Any, pair: Pair, options: ModelOptions) -> None:
        super().__init__()
        self.model, self.pair, self.options = model, pair, options
        self.task: str | None = None  # what the model can predict; the parent's to begin with
        self.rows: RowsInUse | None = None
        self.made: list[Translation] = []  # examples to hand on; the parent's to begin with
        self._losses: list[tuple[str | None, float, int]] = []  # a batch's task, loss and count
        self.report = Report()  # of the latest validation

    def objective(self, batch: Any) -> Batch:
        """Source, target and guidance, from what the DataModule collated."""
        return batch

    def check(self, data: StageData) -> None:
        """Refuse what would fail. Called for every step of a chain before the first one trains."""

    def begin(self, data: StageData) -> None:
        """Called once before training, with the trainer attached."""
        self.task = None  # training on anything but the task unfits a model for it

    def callbacks(self) -> list[Callback]:
        """Any of the stage's own."""
        return []

    def choices(self) -> dict[str, str]:
        """The validation score that picks each model to keep. The first model is passed on."""
        return {} if self.select_by == "last" else {"model": self.select_by}

    def adopt(self, choice: str) -> None:
        """Ready the model to be saved as one of `choices`, whose weights are in place."""

    def assess(self) -> Report:
        """What a validation finds besides the loss."""
        return Report()

    def conclude(self, data: StageData) -> Report:
        """What to add to the record, with the chosen weights in place."""
        return Report()

    @property
    def vocabulary(self) -> Vocabulary:
        return self.rows if self.rows and self.training else WholeVocabulary(self.model.net)

    @property
    def idle(self) -> bool:
        """Whether this process's part in the present training step counts for nothing."""
        return self.training and self._data.idle(self.global_step)

    @contextmanager
    def fitting(self, data: StageData) -> Iterator[None]:
        """Ready the model for training, and leave it a plain one in evaluation mode."""
        self._data = data
        self.model.set_dropout(self.options.dropout, self.options.inner_dropout)
        if self.options.rows_in_use:
            self.rows = RowsInUse(self.model.net, data.pieces_in_use, self.options.other_rows)
        self.train()
        yield
        if self.rows:
            self.rows.release()
        self.rows = None
        self.eval()

    def training_step(self, collated: Any, _: int) -> dict[str, Any]:
        self.zero_grad()  # Lightning would keep the last step's through the forward pass
        if self.rows:
            self.rows.turn = self.global_step
        batch = self.objective(collated)
        device = self.device
        with training_attention(device), quick_products(device):
            output = batch.compute_loss(self.model, self.vocabulary, self.options.label_smoothing)
        own = [
            output.count,
            output.count * output.loss.item(),
            output.count * (0 if output.accuracy is None else output.accuracy.item()),
            batch.source.tokens + output.written,
        ]
        own = [0] * len(own) if self.idle else own
        count, loss, right, tokens = processes.all_reduce(own)
        count = max(count, 1)
        scores = {"train/loss": loss / count}
        if batch.task:
            scores[f"train/{batch.task}_loss"] = loss / count
        if output.accuracy is not None:
            scores["train/accuracy"] = 100 * right / count
        # Gradients are averaged over processes, so this makes them those of the whole batch's mean.
        weight = processes.count() * own[0] / count
        return {"loss": weight * output.loss, "tokens": int(tokens), "scores": scores}

    def on_validation_start(self) -> None:
        if self.rows:
            self.rows.write_back()

    def validation_step(self, collated: Any, _: int) -> None:
        batch = self.objective(collated)
        output = batch.compute_loss(self.model, self.vocabulary)
        self._losses.append((batch.task, output.loss.item(), output.count))

    def on_validation_epoch_end(self) -> None:
        self.report = self.assess()
        batches, self._losses = processes.all_gather(self._losses), []
        losses = {}
        for task in dict.fromkeys(name for name, _, _ in batches):
            own = [(loss * count, count) for name, loss, count in batches if name == task]
            total, count = map(sum, zip(*own, strict=True))
            losses[f"{task}_loss"] = total / max(count, 1)
        scores = {"loss": fmean(losses.values()), **(losses if len(losses) > 1 else {})}
        scores |= self.report.scores
        self.report.scores = {f"val/{name}": float(value) for name, value in scores.items()}

    def configure_model(self) -> None:
        """Lightning's FSDP strategy insists on this hook. The `Sharding` callback does the work."""

    def configure_optimizers(self) -> Any:
        new = set(self.model.phonetic.parameters()) if self.model.phonetic else set()
        options = self.options
        rates = {p: (p in new and options.phonetic_lr) or options.lr for p in self.parameters()}
        rates |= {p: options.crf_lr for name, p in self.named_parameters() if ".crf." in name}
        embeddings = self.rows or self.model.net.get_input_embeddings()
        rates[embeddings.weight] = options.embedding_lr or options.lr
        optimizer = adamw(rates, options.weight_decay)
        scheduler = warm_up_and_decay(optimizer, self.trainer.max_steps, options.warmup)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Clipped here because Lightning declines to clip for a fused optimizer in mixed precision.
        norm: Tensor = torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        if not norm.isfinite():
            raise ComixError(f"training diverged at step {self.global_step + 1}; lower --model.lr")
