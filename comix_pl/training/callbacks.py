"""Count tokens and time, and keep the learning curves.

Validate and keep a running average of the weights, which is steadier than the last ones.

Stop on training accuracy or loss, as Prasad et al. do for sets with no validation part.
"""

import logging
import time
from statistics import fmean
from typing import Any

import numpy
import torch
from lightning import Callback, LightningModule, Trainer
from torch.optim import Optimizer

from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

_POINTS = 100


class Meter(Callback):
    """Counts real tokens, and in `seconds` the time of training steps alone."""

    def __init__(self) -> None:
        self.tokens, self.seconds = 0, 0.0
        self._history: dict[str, dict[int, float]] = {}
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        """Seconds since the step began, with those before any checkpoint that it resumed from."""
        return time.monotonic() - self._started

    @property
    def curves(self) -> dict[str, list[list[float]]]:
        """Tokens and values by score. Neighbouring points are averaged if there are many."""
        curves = {}
        for name, history in self._history.items():
            stretches = numpy.array_split(list(history.items()), min(len(history), _POINTS))
            curves[name] = [stretch.mean(0).round(4).tolist() for stretch in stretches]
        return curves

    def on_train_batch_start(self, trainer: Trainer, *_: object) -> None:
        self._began = time.perf_counter()
        self._rate = trainer.optimizers[0].param_groups[0]["lr"]

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, *_: object
    ) -> None:
        tokens, seconds = outputs["tokens"], time.perf_counter() - self._began
        self.tokens += tokens
        self.seconds += seconds
        module.log("train/lr", self._rate)
        module.log("train/tokens", float(self.tokens))
        module.log("train/tokens_per_second", tokens / seconds)
        self._note(trainer, "train/loss")

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        if not trainer.sanity_checking:
            self._note(trainer, "val/")

    def _note(self, trainer: Trainer, prefix: str) -> None:
        for name, value in trainer.callback_metrics.items():
            if name.startswith(prefix):
                self._history.setdefault(name, {})[self.tokens] = float(value)

    def state_dict(self) -> dict[str, object]:
        counts = {"tokens": self.tokens, "seconds": self.seconds, "elapsed": self.elapsed}
        return {**counts, "history": self._history}

    def load_state_dict(self, state: JsonObject) -> None:
        self.tokens, self.seconds = state["tokens"], state["seconds"]
        self._history, self._started = state["history"], time.monotonic() - state["elapsed"]


# Update t counts as t ** 3 (Shamir and Zhang 2013), so that no setting depends on a run's length.
_POWER = 3
_OTHER, _SWAPPED = "other_weights", "holds_raw_weights"


class Averaging(Callback):
    """The model holds the average from a validation to the next batch, and after training.

    The other set of weights is in the optimizer's state, so it is saved and sharded with that.
    Lightning's own callback copies the whole module, frozen embeddings too, and cannot shard.
    """

    def on_fit_start(self, trainer: Trainer, *_: object) -> None:
        """Before a sharded checkpoint loads, which restores only what a trial step leaves."""
        self._hook = trainer.optimizers[0].register_step_post_hook(
            lambda optimizer, *_: _update(optimizer, trainer.global_step)
        )

    def on_train_batch_start(self, trainer: Trainer, *_: object) -> None:
        _use_average(trainer.optimizers[0], False)

    def on_validation_start(self, trainer: Trainer, *_: object) -> None:
        if trainer.state.fn == "fit":
            _use_average(trainer.optimizers[0], True)

    def on_train_end(self, trainer: Trainer, *_: object) -> None:
        self._hook.remove()
        _use_average(trainer.optimizers[0], True)


@torch.no_grad()
def _update(optimizer: Optimizer, earlier_steps: int) -> None:
    for weight, state in optimizer.state.items():
        if _OTHER in state:
            state[_OTHER].lerp_(weight, (_POWER + 1) / (earlier_steps + _POWER + 1))
        else:
            state[_OTHER] = weight.clone()


@torch.no_grad()
def _use_average(optimizer: Optimizer, wanted: bool) -> None:
    if optimizer.param_groups[0].get(_SWAPPED, False) == wanted:
        return
    optimizer.param_groups[0][_SWAPPED] = wanted
    for weight, state in optimizer.state.items():
        other, state[_OTHER] = state[_OTHER], weight.clone()
        weight.copy_(other)


_STEPS = 20  # to average over


class StopRule(Callback):
    def __init__(self, accuracy: float | None, loss: float | None) -> None:
        self.accuracy, self.loss = accuracy, loss
        self._recent: list[list[float]] = []
        self._is_met = False

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        trainer.should_stop = self._is_met  # before the checkpoint that it resumes from

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        logged = trainer.callback_metrics
        latest = [float(logged["train/loss"]), float(logged.get("train/accuracy", 0))]
        self._recent = [*self._recent, latest][-_STEPS:]
        loss, accuracy = map(fmean, zip(*self._recent, strict=True))
        met = (self.loss and loss <= self.loss) or (self.accuracy and accuracy >= self.accuracy)
        if met and len(self._recent) == _STEPS:
            log.info("the stopping rule is met at step %d", trainer.global_step)
            self._is_met = trainer.should_stop = True

    def on_train_end(self, *_: object) -> None:
        if not self._is_met:
            log.warning("the budget ended before the stopping rule was met")

    def state_dict(self) -> dict[str, object]:
        return {"recent": self._recent, "is_met": self._is_met}

    def load_state_dict(self, state: JsonObject) -> None:
        self._recent, self._is_met = state["recent"], state["is_met"]
