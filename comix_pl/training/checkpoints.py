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
    """Writes a file to resume from, and one for each of the module's `choices`, into `folder`."""

    def __init__(self, folder: Path, minutes: float, seed: int) -> None:
        self.resume, self._folder = folder / "resume.ckpt", folder
        self._seconds, self._seed = 60 * minutes, seed
        self._saved_at = time.monotonic()
        self._best: dict[str, Report] = {}
        self._in_memory: set[str] = set()  # choices whose best weights are the last ones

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
        choices = module.choices() if trainer.state.fn == "fit" else {}
        for choice, score in choices.items():
            name, sign = f"val/{score}", -1 if score.endswith("loss") else 1
            best = self._best.get(choice)
            if best and sign * module.report.scores[name] < sign * best.scores.get(name, 0):
                continue
            self._best[choice] = module.report
            if len(choices) == 1 and trainer.global_step == trainer.max_steps:
                self._in_memory.add(choice)
            else:
                with atomic(self._weights(choice)) as draft:
                    torch.save(module.state_dict(), draft)

    @property
    def choices(self) -> list[str]:
        """Those that have a best validation, in the module's order."""
        return list(self._best)

    def restore(self, module: StageModule, choice: str) -> None:
        if choice not in self._in_memory:
            module.load_state_dict(torch.load(self._weights(choice), "cpu", weights_only=True))
            if module.rows:
                module.rows.write_back()
        module.report = self._best[choice]

    def state_dict(self) -> dict[str, Any]:
        return {"best": {choice: asdict(report) for choice, report in self._best.items()}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = {choice: Report(**report) for choice, report in state["best"].items()}

    def _weights(self, choice: str) -> Path:
        return self._folder / f"best-{choice}.ckpt"
