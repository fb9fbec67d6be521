"""Keep a checkpoint from which a stopped run goes on unchanged.

Keep the weights of the best validation, and put them back when training ends.

Where a running step keeps its checkpoint: `.unfinished/STEP`, among the runs.
"""

import logging
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

import torch
from filelock import Timeout
from lightning import Callback, LightningModule, Trainer
from lightning.fabric.plugins.io.torch_io import TorchCheckpointIO
from lightning.pytorch.callbacks import Checkpoint

from comix_pl.atomic import atomic, clear_partial, locked, writing
from comix_pl.errors import ComixError
from comix_pl.training import processes
from comix_pl.training.chain.placement import Strategy
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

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


# Best weights hold their own report: they may be newer than the checkpoint that a run resumes from.
_REPORT = "report"


class BestWeights(Callback):
    """Keeps in `folder` a file for each of the module's `monitors`.

    Attributes:
        others: The scores of each model besides the first, by the folder that it is saved in.
    """

    def __init__(self, folder: Path, module: StageModule) -> None:
        self._folder, self._module = folder, module
        self._top: dict[str, float] = {}  # the best score for each model, with losses negated
        self._is_latest = False  # whether the best weights are the last ones, and need no file
        self.others: dict[Path, dict[str, float]] = {}

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        module = self._module
        for name, score in module.monitors.items() if trainer.state.fn == "fit" else ():
            value = module.report.scores[score] * (-1 if score.endswith("loss") else 1)
            self._top[name] = max(value, self._top.get(name, value))
            if value < self._top[name] - module.tolerance:
                continue
            self._is_latest = len(module.monitors) == 1 and trainer.global_step == module.data.steps
            if processes.is_global_zero() and not self._is_latest:
                trained = {n: w.detach() for n, w in module.named_parameters() if w.requires_grad}
                saved = {**trained, _REPORT: asdict(module.report)}
                CheckpointFiles().save_checkpoint(saved, self._file(name))

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage != "fit" or not self._top or self._is_latest:
            return
        module, [first, *others] = self._module, self._top
        for task in others:
            self._restore(task)
            if processes.is_global_zero():
                with writing(folder := self._folder / task):
                    model, adapters = module.model, module.adapters
                    (adapters.merged(model) if adapters else model).save(folder)
                self.others[folder] = module.report.scores
        self._restore(first)

    def _restore(self, name: str) -> None:
        module = self._module
        saved = read_checkpoint(processes.broadcast(self._file(name)))  # once it is written
        module.report = Report(**saved.pop(_REPORT))
        module.load_state_dict(saved, strict=False)
        if module.rows:
            module.rows.write_back()
        if name in module.data.tasks:
            module.model.attach(name, module.data.tasks[name].limit)

    def _file(self, name: str) -> Path:
        return self._folder / f"best-{name}.ckpt"

    def state_dict(self) -> dict[str, float]:
        return self._top

    def load_state_dict(self, state: dict[str, float]) -> None:
        self._top = state


_UNFINISHED = ".unfinished"


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """The work folder for a model `folder`, kept from other jobs, and cleared once it is done."""
    work = folder.parent / _UNFINISHED / folder.name
    with ExitStack() as held:
        is_ours = False
        if processes.is_global_zero():
            with suppress(Timeout):
                held.enter_context(locked(work.with_suffix(".lock"), timeout=0))
                is_ours = True
                _clear_unless_resumable(work)
                work.mkdir(exist_ok=True)
                held.callback(_clear_unless_resumable, work)
        if not processes.broadcast(is_ours):
            raise ComixError(f"another process is training {folder}")
        yield work
        if processes.is_global_zero():
            shutil.rmtree(work, ignore_errors=True)


def tidy(runs: Path) -> None:
    """Remove what stopped jobs have left, but for checkpoints, which may be hours of work."""
    kept = []
    for name in sorted({path.stem for path in (runs / _UNFINISHED).glob("*")}):
        work = runs / _UNFINISHED / name
        with suppress(Timeout, OSError), locked(work.with_suffix(".lock"), timeout=0):
            _clear_unless_resumable(work)
            kept += [work] if work.exists() else []
    if kept:
        size = sum(file.stat().st_size for work in kept for file in work.iterdir()) / 1e9
        message = "%s holds %.1f GB for %d stopped steps; delete those that you will not resume"
        log.info(message, runs / _UNFINISHED, size, len(kept))


def _clear_unless_resumable(work: Path) -> None:
    clear_partial(work)
    if not any(work.glob("resume*.ckpt")):
        shutil.rmtree(work, ignore_errors=True)
