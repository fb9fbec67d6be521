"""Keep a checkpoint from which a stopped run goes on unchanged."""

import logging
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import torch
from lightning import Trainer
from lightning.fabric.plugins.io.torch_io import TorchCheckpointIO
from lightning.pytorch.callbacks import Checkpoint

from comix_pl.atomic import atomic, writing
from comix_pl.errors import ComixError
from comix_pl.training.chain.placement import Strategy
from comix_pl.training.distributed import processes
from comix_pl.training.module import StageModule

log = logging.getLogger(__name__)

Handler = Callable[..., object] | int | None


def _exit(*_: object) -> NoReturn:
    sys.exit(128 + signal.SIGTERM)  # Lightning would exit with 0, and make would go on


def _on_sigterm(handler: Handler) -> Handler:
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

    def save_checkpoint(
        self, checkpoint: dict[str, object], path: str | Path, *_: object, **__: object
    ) -> None:
        with writing(Path(path)), atomic(Path(path)) as draft, draft.open("wb") as file:
            torch.save(checkpoint, file)


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, "cpu", weights_only=True, mmap=True)
    except Exception as error:  # a damaged file can raise nearly anything
        raise ComixError(f"{path} is damaged; delete {path.parent} to start again") from error


class Checkpoints(Checkpoint):
    """Keeps in `folder` one file to resume from. Lightning calls it after the other callbacks.

    SIGTERM in a training step saves once that is over. At any other time it ends the run at once,
    which loses little: a checkpoint is saved one step before each validation and before the end.
    """

    def __init__(
        self, folder: Path, module: StageModule, minutes: float, strategy: Strategy
    ) -> None:
        plain, fsdp, sharded = (
            folder / "resume.ckpt",
            folder / "resume-fsdp.ckpt",
            strategy == "fsdp",
        )
        if (plain if sharded else fsdp).exists():  # they number the optimizer's state differently
            raise ComixError(
                f"this run was stopped {'without' if sharded else 'with'} --strategy=fsdp; "
                f"resume it likewise, or delete {folder} to start again"
            )
        self._file, self._module, self._seconds = fsdp if sharded else plain, module, 60 * minutes
        self._saved_at, self._terminated = time.monotonic(), False

    def latest(self) -> Path | None:
        """The checkpoint to go on from, if there is one."""
        if not (self._file.exists() and read_checkpoint(self._file)):
            return None
        log.info("resuming from %s", self._file)
        return self._file

    def on_train_start(self, *_: object) -> None:
        """Refuse now, and not hours later, if the results cannot fit on the disk."""
        weights, folder = list(self._module.parameters()), self._file.parent
        whole = sum(weight.nbytes for weight in weights)
        trained = sum(weight.nbytes for weight in weights if weight.requires_grad)
        needed = whole + 2 * trained + whole * max(len(self._module.monitors), 1)
        held = sum(file.stat().st_size for file in folder.glob("*.ckpt"))
        free = shutil.disk_usage(folder.parent).free
        if processes.broadcast(free + held < needed):
            raise ComixError(
                f"the disk of {folder.parent} has {free / 1e9:.2f} GB free, but a "
                f"checkpoint and the model need at least {needed / 1e9:.2f} GB"
            )

    def on_train_batch_start(self, *_: object) -> None:
        _on_sigterm(self._note_sigterm)

    def _note_sigterm(self, *_: object) -> None:
        self._terminated = True

    def on_train_batch_end(
        self, trainer: Trainer, module: object, outputs: object, batch: object, batch_idx: int
    ) -> None:
        if (batch_idx + 1) % trainer.accumulate_grad_batches:  # gradients are not saved
            return
        data, step = self._module.data, trainer.global_step
        interval = data.steps // data.epochs
        is_late = time.monotonic() - self._saved_at >= self._seconds
        terminated, is_late = map(bool, processes.all_reduce([self._terminated, is_late]))
        # Not while a validation is due, which a run resumed from here would skip.
        may_save = not data.validations if trainer.should_stop else step % interval
        if may_save and (
            terminated or is_late or trainer.should_stop or (step + 1) % interval == 0
        ):
            trainer.save_checkpoint(self._file, weights_only=False)
            self._saved_at = time.monotonic()
        if terminated:
            _exit()

    def on_validation_start(self, trainer: Trainer, *_: object) -> None:
        _on_sigterm(_exit)
        if self._terminated or trainer.received_sigterm:
            _exit()

    def on_train_end(self, trainer: Trainer, *_: object) -> None:
        self.on_validation_start(trainer)
