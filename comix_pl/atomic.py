"""Write files and folders so that they appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic(destination: Path) -> Iterator[Path]:
    """Yield a path to create, and move it to `destination` if the block succeeds."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=destination.parent) as scratch:
        draft = Path(scratch) / destination.name
        yield draft
        draft.replace(destination)
