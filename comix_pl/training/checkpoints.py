"""Keep the best weights, and a checkpoint from which a stopped run goes on unchanged."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer

from comix_pl.atomic import atomic
from comix_pl.training.module import Report, StageModule


class Checkpoints(Callback):
    """Writes at most two files into `folder`, each replaced whole."""

    def __init__(self, folder: Path, minutes: float, seed: int) -> None:
        self.resume, self._weights = folder / "resume.ckpt", folder / "best.ckpt"
        self._seconds, self._seed = 60 * minutes, seed
        self._saved_at = time.monotonic()
        self._best: Report | None = None
        self._best_is_last = False

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        """Make dropout depend on the step alone, not on where this process began."""
        torch.manual_seed(self._seed * 1_000_003 + trainer.global_step)

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        # Not while a validation is due, which a run resumed from here would skip.
        validates = trainer.global_step % int(trainer.val_check_interval or 1) == 0
        if not validates and time.monotonic() - self._saved_at >= self._seconds:
            with atomic(self.resume) as draft:
                trainer.save_checkpoint(draft, weights_only=False)
            self._saved_at = time.monotonic()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.state.fn != "fit" or module.select_by == "last":
            return
        name = f"val/{module.select_by}"
        sign = -1 if module.select_by == "loss" else 1
        if self._best and sign * module.report.scores[name] < sign * self._best.scores[name]:
            return
        self._best = module.report
        self._best_is_last = trainer.global_step == trainer.max_steps
        if not self._best_is_last:
            with atomic(self._weights) as draft:
                torch.save(module.state_dict(), draft)

    def restore_best(self, module: StageModule) -> None:
        if self._best and not self._best_is_last:
            module.load_state_dict(torch.load(self._weights, "cpu", weights_only=True))
            module.report = self._best

    def state_dict(self) -> dict[str, Any]:
        return {"best": self._best and asdict(self._best)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = state["best"] and Report(**state["best"])
