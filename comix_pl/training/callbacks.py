"""The callbacks that a stage's module brings to any Trainer.

`Meter` counts tokens and time, and keeps the learning curves. `Averaging` keeps a running average
of the weights. `StopRule` ends training at a training accuracy or loss.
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

_MOST_CURVE_POINTS = 100
# In the average of the weights, update t counts as t ** 3 (Shamir and Zhang 2013), so that no
# setting depends on a run's length.
_AVERAGING_POWER = 3
# Keys in the optimizer's state: the weights that the model does not hold now, and whether those
# are the raw weights rather than their average.
_OTHER_WEIGHTS = "other_weights"
_HOLDS_RAW_WEIGHTS = "holds_raw_weights"
_STOP_WINDOW = 20  # the latest batches, whose mean the stopping rule goes by


class Meter(Callback):
    """Measures what training costs, and keeps its losses and validation scores.

    Attributes:
        tokens: The tokens trained on so far, without padding.
        seconds: The time spent in training steps alone.
    """

    def __init__(self) -> None:
        self.tokens = 0
        self.seconds = 0.0
        self._history: dict[str, dict[int, float]] = {}  # each score's values, by tokens so far
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        """Seconds since the step began, with those before any checkpoint that it resumed from."""
        return time.monotonic() - self._started

    @property
    def curves(self) -> dict[str, list[list[float]]]:
        """Each score's [tokens, value] points. If there are many, neighbours are averaged."""
        curves = {}
        for name, history in self._history.items():
            points = list(history.items())
            stretches = numpy.array_split(points, min(len(points), _MOST_CURVE_POINTS))
            curves[name] = [stretch.mean(0).round(4).tolist() for stretch in stretches]
        return curves

    def on_train_batch_start(self, trainer: Trainer, *_: object) -> None:
        self._batch_started = time.perf_counter()
        self._learning_rate = trainer.optimizers[0].param_groups[0]["lr"]

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, *_: object
    ) -> None:
        tokens = outputs["tokens"]
        seconds = time.perf_counter() - self._batch_started
        self.tokens += tokens
        self.seconds += seconds
        module.log("train/lr", self._learning_rate)
        module.log("train/tokens", float(self.tokens))
        module.log("train/tokens_per_second", tokens / seconds)
        self._extend_curves(trainer, "train/loss")

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        if not trainer.sanity_checking:
            self._extend_curves(trainer, "val/")

    def _extend_curves(self, trainer: Trainer, prefix: str) -> None:
        """Add a point for each logged score whose name begins with `prefix`."""
        for name, value in trainer.callback_metrics.items():
            if name.startswith(prefix):
                self._history.setdefault(name, {})[self.tokens] = float(value)

    def state_dict(self) -> dict[str, object]:
        return {
            "tokens": self.tokens,
            "seconds": self.seconds,
            "elapsed": self.elapsed,
            "history": self._history,
        }

    def load_state_dict(self, state: JsonObject) -> None:
        self.tokens = state["tokens"]
        self.seconds = state["seconds"]
        self._history = state["history"]
        self._started = time.monotonic() - state["elapsed"]


class Averaging(Callback):
    """Validates and keeps a running average of the weights, which is steadier than the last ones.

    The model holds the average from a validation to the next batch, and after training. The other
    set of weights is in the optimizer's state, so it is saved and sharded with that. Lightning's
    callback for this copies the whole module, frozen embeddings too, and cannot shard.
    """

    def on_fit_start(self, trainer: Trainer, *_: object) -> None:
        # The hook must be there before a sharded checkpoint loads, because that restores only the
        # state that a trial step of the optimizer leaves.
        self._hook = trainer.optimizers[0].register_step_post_hook(
            lambda optimizer, *_: _update_average(optimizer, trainer.global_step)
        )

    def on_train_batch_start(self, trainer: Trainer, *_: object) -> None:
        _put_in_model(trainer.optimizers[0], average=False)

    def on_validation_start(self, trainer: Trainer, *_: object) -> None:
        if trainer.state.fn == "fit":
            _put_in_model(trainer.optimizers[0], average=True)

    def on_train_end(self, trainer: Trainer, *_: object) -> None:
        self._hook.remove()
        _put_in_model(trainer.optimizers[0], average=True)


@torch.no_grad()
def _update_average(optimizer: Optimizer, earlier_steps: int) -> None:
    new_share = (_AVERAGING_POWER + 1) / (earlier_steps + _AVERAGING_POWER + 1)
    for weight, state in optimizer.state.items():
        if _OTHER_WEIGHTS in state:
            state[_OTHER_WEIGHTS].lerp_(weight, new_share)
        else:
            state[_OTHER_WEIGHTS] = weight.clone()


@torch.no_grad()
def _put_in_model(optimizer: Optimizer, *, average: bool) -> None:
    """Give the model the average or the raw weights, and keep the others in the optimizer."""
    if optimizer.param_groups[0].get(_HOLDS_RAW_WEIGHTS, False) == average:
        return
    optimizer.param_groups[0][_HOLDS_RAW_WEIGHTS] = average
    for weight, state in optimizer.state.items():
        incoming = state[_OTHER_WEIGHTS]
        state[_OTHER_WEIGHTS] = weight.clone()
        weight.copy_(incoming)


class StopRule(Callback):
    """Stops on training accuracy or loss, as Prasad et al. do for sets with no validation part.

    Args:
        accuracy: Stop once the latest batches' mean accuracy is at least this, in percent.
        loss: Stop once their mean loss is at most this.
    """

    def __init__(self, accuracy: float | None, loss: float | None) -> None:
        self.accuracy = accuracy
        self.loss = loss
        self._recent: list[list[float]] = []  # each batch's loss and accuracy
        self._is_met = False

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        trainer.should_stop = self._is_met  # a resumed run may have met the rule already

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        logged = trainer.callback_metrics
        latest = [float(logged["train/loss"]), float(logged.get("train/accuracy", 0))]
        self._recent = [*self._recent, latest][-_STOP_WINDOW:]
        loss, accuracy = map(fmean, zip(*self._recent, strict=True))
        meets_loss = self.loss and loss <= self.loss
        meets_accuracy = self.accuracy and accuracy >= self.accuracy
        if (meets_loss or meets_accuracy) and len(self._recent) == _STOP_WINDOW:
            log.info("the stopping rule is met at step %d", trainer.global_step)
            self._is_met = True
            trainer.should_stop = True

    def on_train_end(self, *_: object) -> None:
        if not self._is_met:
            log.warning("the budget ended before the stopping rule was met")

    def state_dict(self) -> dict[str, object]:
        return {"recent": self._recent, "is_met": self._is_met}

    def load_state_dict(self, state: JsonObject) -> None:
        self._recent = state["recent"]
        self._is_met = state["is_met"]
