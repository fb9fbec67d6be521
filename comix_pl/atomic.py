"""Write files and folders so that they appear whole or not at all, even after a power cut."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from comix_pl.errors import ComixError

_PARTIAL = ".partial-"  # with eight random characters, the name of a draft's folder


@contextmanager
def atomic(destination: Path, drafts: Path | None = None) -> Iterator[Path]:
    """Yield a path to create, and move it to `destination` if the block succeeds.

    A file that is replaced keeps its mode, and a link to it stays a link. If the block fails, no
    folder that was made for it is left.

    Args:
        destination: The file or folder to write.
        drafts: The folder that the yielded path is under, on the destination's disk. By default,
            it is the destination's parent. What a killed writer has left there is cleared away.
    """
    if destination.is_symlink() and destination.is_file():
        destination = destination.resolve()
    drafts = drafts or destination.parent
    new_folders = [folder for folder in destination.parents if not folder.exists()]
    for folder in (destination.parent, drafts):
        folder.mkdir(parents=True, exist_ok=True)
    clear_partial(drafts)
    scratch = drafts / f"{_PARTIAL}{secrets.token_hex(4)}"
    try:
        with locked(scratch.with_suffix(".lock")):
            try:
                scratch.mkdir(0o700)
                draft = scratch / destination.name
                yield draft
                _move(draft, destination)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except BaseException:
        with suppress(OSError):  # another writer may have filled a folder meanwhile
            for folder in new_folders:
                folder.rmdir()
        raise


def _move(draft: Path, destination: Path) -> None:
    """Flush a draft's files to the disk, and put it in the destination's place."""
    # Some libraries write files for their owner alone, so each gets the mode of a plain new file.
    plain_file = draft.with_name(".mode")
    plain_file.touch()
    for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with path.open("r+b") as file:
            os.fsync(file)
        with suppress(OSError):  # the disk may have no modes
            shutil.copymode(plain_file, path)
    with suppress(OSError):  # likewise, or there may be nothing to replace
        shutil.copymode(destination, draft)
    if destination.is_dir() and draft.is_dir():
        destination.replace(draft.with_name(".replaced"))
    draft.replace(destination)


def clear_partial(folder: Path) -> None:
    """Remove the drafts whose writers are gone."""
    for name in {path.stem for path in folder.glob(f"{_PARTIAL}*")}:
        if re.fullmatch(rf"{_PARTIAL}\w{{8}}", name):
            with suppress(Timeout, OSError), locked(folder / f"{name}.lock", timeout=0):
                shutil.rmtree(folder / name)


@contextmanager
def locked(path: Path, timeout: float = -1) -> Iterator[None]:
    """Hold a lock file, which keeps other processes out and is gone afterwards.

    Raises `filelock.Timeout` after waiting for `timeout` seconds. By default, it waits for ever.
    """
    with FileLock(path, timeout=timeout):
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()  # a waiting process notices, and makes a new file


@contextmanager
def reporting_write_errors(destination: Path) -> Iterator[None]:
    """Turn any failure to save into a `ComixError`: libraries differ in how a full disk fails."""
    try:
        yield
    except Exception as error:
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        raise ComixError(
            f"cannot write {destination}: {getattr(cause, 'strerror', None) or cause}. "
            "Once there is room, the same command resumes"
        ) from error
