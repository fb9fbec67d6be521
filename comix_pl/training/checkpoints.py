"""The files that a step keeps while it runs, in its work folder `.unfinished/STEP` among the runs.

`Checkpoints` keeps a checkpoint from which a stopped run goes on unchanged. `BestWeights` keeps the
weights of the best validation, and puts them back when training ends. `claimed` reserves the work
folder, and `tidy` clears up after jobs that were stopped.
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

from comix_pl.atomic import atomic, clear_partial, locked, reporting_write_errors
from comix_pl.errors import ComixError
from comix_pl.training import processes
from comix_pl.training.chain.placement import Strategy
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)

SignalHandler = Callable[..., object] | int | None

_UNFINISHED = ".unfinished"
# A file of best weights holds their report under this key, because they may be newer than the
# checkpoint that a run resumes from.
_REPORT = "report"


class Checkpoints(Checkpoint):
    """Keeps a file to resume from. Lightning calls it after the other callbacks.

    SIGTERM in a training step saves once that is over. At any other time it ends the run at once,
    which loses little: a checkpoint is saved one step before each validation and before the end.

    Args:
        folder: The step's work folder.
        module: The module that is trained.
        minutes: How often to save, besides.
        strategy: How processes share the model. A run must resume with FSDP if it began with it,
            and only then, because FSDP numbers the optimizer's state differently.
    """

    def __init__(
        self, folder: Path, module: StageModule, minutes: float, strategy: Strategy
    ) -> None:
        plain_file = folder / "resume.ckpt"
        sharded_file = folder / "resume-fsdp.ckpt"
        is_sharded = strategy == "fsdp"
        other_file = plain_file if is_sharded else sharded_file
        if other_file.exists():
            raise ComixError(
                f"this run was stopped {'without' if is_sharded else 'with'} --strategy=fsdp; "
                f"resume it likewise, or delete {folder} to start again"
            )
        self._file = sharded_file if is_sharded else plain_file
        self._module = module
        self._seconds_between_saves = 60 * minutes
        self._saved_at = time.monotonic()
        self._terminated = False

    def latest(self) -> Path | None:
        """The checkpoint to go on from, if any. Raises `ComixError` if it is damaged."""
        if not (self._file.exists() and read_checkpoint(self._file)):
            return None
        log.info("resuming from %s", self._file)
        return self._file

    def on_train_start(self, *_: object) -> None:
        """Refuse now, and not hours later, if the results cannot fit on the disk."""
        weights = list(self._module.parameters())
        model_bytes = sum(weight.nbytes for weight in weights)
        trained_bytes = sum(weight.nbytes for weight in weights if weight.requires_grad)
        checkpoint_bytes = model_bytes + 2 * trained_bytes  # with AdamW's two moments
        needed = checkpoint_bytes + model_bytes * max(len(self._module.monitors), 1)

        folder = self._file.parent
        already_saved = sum(file.stat().st_size for file in folder.glob("*.ckpt"))
        free = shutil.disk_usage(folder.parent).free
        if processes.broadcast(free + already_saved < needed):
            raise ComixError(
                f"the disk of {folder.parent} has {free / 1e9:.2f} GB free, but a "
                f"checkpoint and the model need at least {needed / 1e9:.2f} GB"
            )

    def on_train_batch_start(self, *_: object) -> None:
        _set_sigterm_handler(self._note_sigterm)

    def _note_sigterm(self, *_: object) -> None:
        self._terminated = True

    def on_train_batch_end(
        self, trainer: Trainer, module: object, outputs: object, batch: object, batch_idx: int
    ) -> None:
        if (batch_idx + 1) % trainer.accumulate_grad_batches:  # gradients are not saved
            return
        # What holds in any process holds in all, so that they save together.
        is_late = time.monotonic() - self._saved_at >= self._seconds_between_saves
        terminated, is_late = map(bool, processes.all_reduce([self._terminated, is_late]))
        if self._should_save(trainer, is_urgent=terminated or is_late):
            trainer.save_checkpoint(self._file, weights_only=False)
            self._saved_at = time.monotonic()
        if terminated:
            _exit()

    def _should_save(self, trainer: Trainer, is_urgent: bool) -> bool:
        """Whether to save now. Never if a validation is due, which a resumed run would skip."""
        data = self._module.data
        if trainer.should_stop:
            return not data.validations
        epoch_steps = data.steps // data.epochs
        is_validation_due = trainer.global_step % epoch_steps == 0
        is_step_before_validation = (trainer.global_step + 1) % epoch_steps == 0
        return not is_validation_due and (is_urgent or is_step_before_validation)

    def on_validation_start(self, trainer: Trainer, *_: object) -> None:
        self._stop_deferring_sigterm(trainer)

    def on_train_end(self, trainer: Trainer, *_: object) -> None:
        self._stop_deferring_sigterm(trainer)

    def _stop_deferring_sigterm(self, trainer: Trainer) -> None:
        _set_sigterm_handler(_exit)
        if self._terminated or trainer.received_sigterm:
            _exit()


class BestWeights(Callback):
    """Keeps in `folder` the best weights by each of the module's `monitors`.

    When training ends, the module gets the first monitor's weights and report back. The models
    that the other monitors chose are saved in folders named after them.

    Attributes:
        others: The scores of each model besides the first, by the folder that it is saved in.
    """

    def __init__(self, folder: Path, module: StageModule) -> None:
        self._folder = folder
        self._module = module
        self._best_scores: dict[str, float] = {}  # by monitor, with losses negated
        self._last_is_best = False  # if so, the weights need no file
        self.others: dict[Path, dict[str, float]] = {}

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        if trainer.state.fn != "fit":
            return
        module = self._module
        for name, score_name in module.monitors.items():
            score = module.report.scores[score_name]
            if score_name.endswith("loss"):
                score = -score
            self._best_scores[name] = max(score, self._best_scores.get(name, score))
            if score < self._best_scores[name] - module.tolerance:
                continue
            is_last_step = trainer.global_step == module.data.steps
            self._last_is_best = is_last_step and len(module.monitors) == 1
            if processes.is_global_zero() and not self._last_is_best:
                self._save(name)

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage != "fit" or not self._best_scores or self._last_is_best:
            return
        module = self._module
        first, *other_tasks = self._best_scores
        for task in other_tasks:
            self._restore(task)
            if processes.is_global_zero():
                folder = self._folder / task
                with reporting_write_errors(folder):
                    adapters = module.adapters
                    model = adapters.merged(module.model) if adapters else module.model
                    model.save(folder)
                self.others[folder] = module.report.scores
        self._restore(first)

    def _save(self, monitor: str) -> None:
        trained = {
            name: weight.detach()
            for name, weight in self._module.named_parameters()
            if weight.requires_grad
        }
        saved = {**trained, _REPORT: asdict(self._module.report)}
        CheckpointFiles().save_checkpoint(saved, self._file(monitor))

    def _restore(self, monitor: str) -> None:
        module = self._module
        file = processes.broadcast(self._file(monitor))  # this waits until the leader has saved it
        saved = read_checkpoint(file)
        module.report = Report(**saved.pop(_REPORT))
        module.load_state_dict(saved, strict=False)
        if module.rows:
            module.rows.write_back()
        if monitor in module.data.tasks:
            module.model.attach(monitor, module.data.tasks[monitor].limit)

    def _file(self, monitor: str) -> Path:
        return self._folder / f"best-{monitor}.ckpt"

    def state_dict(self) -> dict[str, float]:
        return self._best_scores

    def load_state_dict(self, state: dict[str, float]) -> None:
        self._best_scores = state


class CheckpointFiles(TorchCheckpointIO):
    """Writes a checkpoint straight to its disk, whole or not at all.

    Lightning's writer holds a copy in memory, and another in the temporary folder.
    """

    def save_checkpoint(
        self, checkpoint: dict[str, object], path: str | Path, *_: object, **__: object
    ) -> None:
        with (
            reporting_write_errors(Path(path)),
            atomic(Path(path)) as draft,
            draft.open("wb") as file,
        ):
            torch.save(checkpoint, file)


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, "cpu", weights_only=True, mmap=True)
    except Exception as error:  # a damaged file can raise nearly anything
        raise ComixError(f"{path} is damaged; delete {path.parent} to start again") from error


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Yield the work folder for the model `folder`, and keep other jobs out of it.

    It is deleted when the block ends, unless the block fails and leaves a checkpoint in it.
    """
    work = folder.parent / _UNFINISHED / folder.name
    with ExitStack() as stack:
        is_ours = False
        if processes.is_global_zero():
            with suppress(Timeout):
                stack.enter_context(locked(work.with_suffix(".lock"), timeout=0))
                is_ours = True
                _clear_unless_resumable(work)
                work.mkdir(exist_ok=True)
                stack.callback(_clear_unless_resumable, work)
        if not processes.broadcast(is_ours):
            raise ComixError(f"another process is training {folder}")
        yield work
        if processes.is_global_zero():
            shutil.rmtree(work, ignore_errors=True)


def tidy(runs: Path) -> None:
    """Remove what stopped jobs have left, but for checkpoints, which may be hours of work."""
    unfinished = runs / _UNFINISHED
    kept = []
    for name in sorted({path.stem for path in unfinished.glob("*")}):
        work = unfinished / name
        with suppress(Timeout, OSError), locked(work.with_suffix(".lock"), timeout=0):
            _clear_unless_resumable(work)
            if work.exists():
                kept.append(work)
    if kept:
        gigabytes = sum(file.stat().st_size for work in kept for file in work.iterdir()) / 1e9
        message = "%s holds %.1f GB for %d stopped steps; delete those that you will not resume"
        log.info(message, unfinished, gigabytes, len(kept))


def _clear_unless_resumable(work: Path) -> None:
    clear_partial(work)
    if not any(work.glob("resume*.ckpt")):
        shutil.rmtree(work, ignore_errors=True)


@contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """Within the block, SIGTERM raises `SystemExit`, so that drafts and locks are cleared away."""
    earlier_handler = _set_sigterm_handler(_exit)
    try:
        yield
    finally:
        _set_sigterm_handler(earlier_handler or signal.SIG_DFL)


def _set_sigterm_handler(handler: SignalHandler) -> SignalHandler:
    """Set the handler and return the last. Outside the main thread, this does nothing."""
    is_main = threading.current_thread() is threading.main_thread()
    return signal.signal(signal.SIGTERM, handler) if is_main else None


def _exit(*_: object) -> NoReturn:
    sys.exit(128 + signal.SIGTERM)  # Lightning would exit with 0, and make would go on
