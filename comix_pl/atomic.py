"""Write files and folders so that they appear whole or not at all, even after a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from comix_pl.errors import ComixError

PARTIAL = ".partial-"  # what a killed writer's leftovers begin with


@contextmanager
def atomic(destination: Path, drafts: Path | None = None) -> Iterator[Path]:
    """Yield a path to create, and move it to `destination` if the block succeeds.

    The path is under `drafts`, which must be on the same disk; by default, beside the destination.
    """
    for folder in filter(None, (destination.parent, drafts)):
        folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=drafts or destination.parent) as scratch:
        draft = Path(scratch) / destination.name
        yield draft
        for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with path.open("r+b") as file:
                os.fsync(file)
        draft.replace(destination)


@contextmanager
def writing(destination: Path) -> Iterator[None]:
    """Report a failure to save. Each library has its own exception for a full disk."""
    try:
        yield
    except Exception as error:
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        raise ComixError(
            f"cannot write {destination}: {getattr(cause, 'strerror', None) or cause}. "
            "Once there is room, the same command resumes"
        ) from error
