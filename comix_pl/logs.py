"""Where the library's progress and warnings go when it runs as a command."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

ONCE = {"once": True}  # as `extra`, for what holds for every step of a chain


class _Unsaid(logging.Filter):
    def __init__(self) -> None:
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if not getattr(record, "once", False):
            return True
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("comix: %(message)s"))
    handler.addFilter(_Unsaid())
    logs = [logging.getLogger(package) for package in ("comix_pl", "comix_stages")]
    for log in logs:
        log.handlers, log.propagate = [handler], False
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        for log in logs:
            log.handlers, log.propagate = [], True
