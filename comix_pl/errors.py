"""The one exception that users are meant to see."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class ComixError(Exception):
    """A fault that the user can mend. The command line prints it without a traceback."""


def choose(kind: str, name: str, known: Mapping[str, T]) -> T:
    """Look `name` up, or say what the choices are."""
    if name not in known:
        raise ComixError(f"unknown {kind} {name!r}; choose from: {', '.join(sorted(known))}")
    return known[name]
