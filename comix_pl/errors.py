"""The one exception that users are meant to see, and two common ways to raise it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class ComixError(Exception):
    """A fault that the user can mend. The command line prints it without a traceback."""


def choose(kind: str, name: str, known: Mapping[str, T]) -> T:
    """Look `name` up, or say what the choices are."""
    if name not in known:
        raise ComixError(f"unknown {kind} {name!r}; choose from: {', '.join(sorted(known))}")
    return known[name]


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports: if one is missing, say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ComixError(
            f'{error.name} is not installed. In a clone of comix-pl, run: pip install ".[{extra}]"'
        ) from error
