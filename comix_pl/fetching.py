"""Forbid downloads, so that a dry run sees how far a job gets with what is on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from comix_pl.errors import ComixError

_allowed = ContextVar("fetching is allowed", default=True)


class NotFetched(ComixError):
    """Something would have to be downloaded, or copied from a mirror folder."""

    def __init__(self, name: str) -> None:
        super().__init__(f"a dry run does not fetch {name}")


@contextmanager
def fetching_nothing() -> Iterator[None]:
    """Within the block, whatever would fetch a file raises `NotFetched`."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)


def may_fetch() -> bool:
    return _allowed.get()
