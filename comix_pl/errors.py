"""The one exception that users are meant to see, and two common ways to raise it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

Choice = TypeVar("Choice")


class ComixError(Exception):
    """A fault that the user can mend. The command line prints it without a traceback."""


def choose(kind: str, name: str, known: Mapping[str, Choice]) -> Choice:
    """Return `known[name]`, or raise an error that lists the choices of this `kind`."""
    if name not in known:
        raise ComixError(f"unknown {kind} {name!r}; choose from: {', '.join(sorted(known))}")
    return known[name]


@contextmanager
def needing(extra: str = "") -> Iterator[None]:
    """If an import in the block fails, tell the user to install comix-pl, with this `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = f'".[{extra}]"' if extra else "."
        raise ComixError(
            f"this needs {error.name}, which is not installed. In a clone of comix-pl, run: "
            f"pip install {package}"
        ) from error
