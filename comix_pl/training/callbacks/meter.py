"""Count tokens and time, and keep the learning curves."""

import time
from typing import Any

import numpy
from lightning import Callback, LightningModule, Trainer

from comix_pl.types import JsonObject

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
