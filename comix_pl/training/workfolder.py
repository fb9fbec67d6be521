"""Where a running step keeps its checkpoint: `.unfinished/STEP`, among the runs."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from comix_pl.atomic import clear_partial, locked
from comix_pl.errors import ComixError
from comix_pl.training.distributed import processes

log = logging.getLogger(__name__)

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
