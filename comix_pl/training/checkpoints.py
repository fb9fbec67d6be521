"""Keep the best weights, and a checkpoint from which a stopped run goes on unchanged."""

import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

import torch
from lightning import Callback, Trainer
from lightning.fabric.plugins.io.torch_io import TorchCheckpointIO

from comix_pl.atomic import atomic, writing
from comix_pl.errors import ComixError
from comix_pl.training.distributed import processes
from comix_pl.training.module import Report, StageModule

# Best weights hold their own report: they may be newer than the checkpoint that a run resumes from.
_REPORT = "report"


def _exit(*_: object) -> NoReturn:
    sys.exit(128 + signal.SIGTERM)  # Lightning would exit with 0, and make would go on


def _on_sigterm(handler: Any) -> Any:
    """Set the handler, where that can be done, and return the last one."""
    is_main = threading.current_thread() is threading.main_thread()
    return signal.signal(signal.SIGTERM, handler) if is_main else None


@contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """By an exception, so that drafts and locks are cleared away."""
    earlier = _on_sigterm(_exit)
    try:
        yield
    finally:
        _on_sigterm(earlier or signal.SIG_DFL)


class CheckpointFiles(TorchCheckpointIO):
    """Lightning's own writer holds a copy in memory, and another in the temporary folder."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, *_: Any, **__: Any) -> None:
        with writing(path), atomic(Path(path)) as draft, draft.open("wb") as file:
            torch.save(checkpoint, file)


class Checkpoints(Callback):
    """Keeps in `folder` one file to resume from, and one for each of the module's `choices`.

    SIGTERM in a training step saves once that is over. At any other time it ends the run at once,
    which loses little: a checkpoint is saved one step before each validation and before the end.
    """

    def __init__(self, folder: Path, minutes: float, seed: int, sharded: bool = False) -> None:
        plain, fsdp = folder / "resume.ckpt", folder / "resume-fsdp.ckpt"
        self.resume, self._folder = fsdp if sharded else plain, folder
        if (plain if sharded else fsdp).exists():  # they number the optimizer's state differently
            raise ComixError(
                f"this run was stopped {'without' if sharded else 'with'} --strategy=fsdp; "
                f"resume it likewise, or delete {folder} to start again"
            )
        self._seconds, self._seed = 60 * minutes, seed
        self._saved_at, self._terminated = time.monotonic(), False
        self._best: dict[str, Report] = {}
        self._in_memory: set[str] = set()  # choices whose best weights are the last ones

    def resumable(self) -> bool:
        """Whether there is a checkpoint to go on from."""
        return self.resume.exists() and bool(self._read(self.resume))

    def on_fit_start(self, trainer: Trainer, module: Any) -> None:
        """Refuse now, and not hours later, if the results cannot fit on the disk."""
        whole = sum(weight.nbytes for weight in module.parameters())
        trained = sum(weight.nbytes for weight in module.parameters() if weight.requires_grad)
        needed = whole + 2 * trained + whole * max(len(module.choices()), 1)
        held = sum(file.stat().st_size for file in self._folder.glob("*.ckpt"))
        free = shutil.disk_usage(self._folder.parent).free
        if processes.broadcast(free + held < needed):
            raise ComixError(
                f"the disk of {self._folder.parent} has {free / 1e9:.2f} GB free, but a "
                f"checkpoint and the model need at least {needed / 1e9:.2f} GB"
            )

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        """Make dropout depend on the step and the process, not on where the process began."""
        turn = trainer.global_step * processes.count() + processes.rank()
        torch.manual_seed(self._seed * 1_000_003 + turn)

    def on_train_start(self, *_: Any) -> None:
        _on_sigterm(self._note_sigterm)

    def _note_sigterm(self, *_: object) -> None:
        self._terminated = True

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        step, interval = trainer.global_step, int(trainer.val_check_interval or 1)
        is_late = time.monotonic() - self._saved_at >= self._seconds
        terminated, is_late = map(bool, processes.all_reduce([self._terminated, is_late]))
        # Not while a validation is due, which a run resumed from here would skip.
        may_save = not trainer.enable_validation if trainer.should_stop else step % interval
        if may_save and (
            terminated or is_late or trainer.should_stop or (step + 1) % interval == 0
        ):
            trainer.save_checkpoint(self.resume, weights_only=False)
            self._saved_at = time.monotonic()
        if terminated:
            _exit()

    def on_validation_start(self, *_: Any) -> None:
        _on_sigterm(_exit)
        if self._terminated:
            _exit()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.state.fn == "fit":
            self.on_train_start()
        choices = module.choices() if trainer.state.fn == "fit" else {}
        for choice, score in choices.items():
            name, sign = f"val/{score}", -1 if score.endswith("loss") else 1
            best = self._best.get(choice)
            if best and sign * module.report.scores[name] < sign * best.scores.get(name, 0):
                continue
            self._best[choice] = module.report
            if len(choices) == 1 and trainer.global_step == trainer.max_steps:
                self._in_memory.add(choice)
            elif processes.is_global_zero():
                trained = {n: w.detach() for n, w in module.named_parameters() if w.requires_grad}
                saved = {**trained, _REPORT: asdict(module.report)}
                CheckpointFiles().save_checkpoint(saved, self._weights(choice))

    def teardown(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if self._terminated or trainer.received_sigterm:
            _exit()

    @property
    def choices(self) -> list[str]:
        """Those that have a best validation, in the module's order."""
        return list(self._best)

    def restore(self, module: StageModule, choice: str) -> None:
        module.report = self._best[choice]
        if choice not in self._in_memory:
            saved = self._read(processes.broadcast(self._weights(choice)))  # once it is written
            if report := saved.pop(_REPORT, None):
                module.report = Report(**report)
            module.load_state_dict(saved, strict=False)
        if module.rows:
            module.rows.write_back()

    def state_dict(self) -> dict[str, Any]:
        return {"best": {choice: asdict(report) for choice, report in self._best.items()}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best = {choice: Report(**report) for choice, report in state["best"].items()}

    def _weights(self, choice: str) -> Path:
        return self._folder / f"best-{choice}.ckpt"

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            return torch.load(path, "cpu", weights_only=True, mmap=True)
        except Exception as error:  # a damaged file can raise nearly anything
            raise ComixError(f"{path} is damaged; delete {self._folder} to start again") from error
