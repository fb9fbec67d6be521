"""Keep the best weights, and a checkpoint from which a stopped run goes on unchanged."""

import time
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer

from comix_pl.atomic import atomic
from comix_pl.errors import ComixError
from comix_pl.training import processes
from comix_pl.training.module import Report, StageModule


class Checkpoints(Callback):
    """Writes a file to resume from, and one for each of the module's `choices`, into `folder`."""

    def __init__(self, folder: Path, minutes: float, seed: int, sharded: bool = False) -> None:
        plain, fsdp = folder / "resume.ckpt", folder / "resume-fsdp.ckpt"
        self.resume, self._folder = fsdp if sharded else plain, folder
        if (plain if sharded else fsdp).exists():  # they number the optimizer's state differently
            raise ComixError(
                f"this run was stopped {'without' if sharded else 'with'} --strategy=fsdp; "
                f"resume it likewise, or delete {folder} to start again"
            )
        self._seconds, self._seed = 60 * minutes, seed
        self._saved_at = time.monotonic()
        self._best: dict[str, Report] = {}
        self._in_memory: set[str] = set()  # choices whose best weights are the last ones

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        """Make dropout depend on the step and the process, not on where the process began."""
        torch.manual_seed(
            self._seed * 1_000_003 + trainer.global_step * processes.count() + processes.rank()
        )

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        # Not while a validation is due, which a run resumed from here would skip.
        validates = trainer.global_step % int(trainer.val_check_interval or 1) == 0
        if not validates and processes.agreed(time.monotonic() - self._saved_at >= self._seconds):
            # Every process takes part, and the leader writes.
            with atomic(self.resume) if processes.leads() else nullcontext(self.resume) as draft:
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
            elif processes.leads():
                trained = {n: w.detach() for n, w in module.named_parameters() if w.requires_grad}
                with atomic(self._weights(choice)) as draft:
                    torch.save(trained, draft)

    @property
    def choices(self) -> list[str]:
        """Those that have a best validation, in the module's order."""
        return list(self._best)

    def restore(self, module: StageModule, choice: str) -> None:
        if choice not in self._in_memory:
            path = processes.agreed(self._weights(choice))  # once the leader has written it
            module.load_state_dict(torch.load(path, "cpu", weights_only=True), strict=False)
        if module.rows:
            module.rows.write_back()
        module.report = self._best[choice]

    def state_dict(self) -> dict[str, Any]:
        return {"best": {choice: asdict(report) for choice, report in self._best.items()}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = {choice: Report(**report) for choice, report in state["best"].items()}

    def _weights(self, choice: str) -> Path:
        return self._folder / f"best-{choice}.ckpt"
