"""The optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from comix_pl.errors import ComixError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports: if one is missing, say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ComixError(
            f'{error.name} is not installed. In a clone of comix-pl, run: pip install ".[{extra}]"'
        ) from error
