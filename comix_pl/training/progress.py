"""The progress bar, the loss and throughput that go to the logger, and the learning curves."""

import sys
import time
from dataclasses import replace
from typing import Any

import numpy
from lightning import Callback, Trainer
from tqdm import tqdm

from comix_pl.training.tracking import log_report, log_scores

_POINTS = 100


class Progress(Callback):
    """Counts real tokens, and in `seconds` the time of training steps alone."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.tokens, self.seconds = 0, 0.0
        self.shares_texts = False  # whether sample outputs may go to the logger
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

    def _note(self, scores: dict[str, float]) -> None:
        for name, value in scores.items():
            self._history.setdefault(name, {})[self.tokens] = value

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self._bar = tqdm(
            desc=self.title,
            total=trainer.max_steps,
            initial=trainer.global_step,
            unit="step",
            disable=not trainer.is_global_zero,
            mininterval=0.1 if sys.stderr.isatty() else 30,  # a log file keeps every redrawing
        )

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        self._began = time.perf_counter()
        self._rate = trainer.optimizers[0].param_groups[0]["lr"]

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        loss, seconds = outputs["scores"]["train/loss"], time.perf_counter() - self._began
        self.tokens += outputs["tokens"]
        self.seconds += seconds
        scores = {
            "train/lr": self._rate,
            "train/tokens": self.tokens,
            "train/tokens_per_second": outputs["tokens"] / seconds,
        }
        log_scores(trainer, scores | outputs["scores"] | {f"{self.title}/train_loss": loss})
        self._note({"train/loss": loss})
        self._bar.set_postfix_str(
            f"loss {loss:.2f}, {self.tokens / self.seconds:.0f} tokens/s", refresh=False
        )
        self._bar.update()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        own = {f"{self.title}/val_loss": module.report.scores["val/loss"]}
        report = replace(module.report, scores=module.report.scores | own)
        log_report(trainer, "val", report, self.shares_texts)
        self._note(module.report.scores)
        scores = "  ".join(f"{name} {value:.2f}" for name, value in module.report.scores.items())
        if trainer.is_global_zero:
            tqdm.write(f"{self.title}, step {trainer.global_step}: {scores}")

    def on_train_end(self, *_: Any) -> None:
        self._bar.close()

    def state_dict(self) -> dict[str, Any]:
        counts = {"tokens": self.tokens, "seconds": self.seconds, "elapsed": self.elapsed}
        return counts | {"history": self._history}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.tokens, self.seconds = state["tokens"], state["seconds"]
        self._history = state["history"]
        self._started -= state["elapsed"]
