"""Stop on training accuracy or loss, as Prasad et al. do for sets with no validation part."""

import logging
from statistics import fmean

from lightning import Callback, Trainer

from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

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
