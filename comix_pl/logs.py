"""What a command says on standard error: log lines, and progress."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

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


LINE_SECONDS = 60


class _Lines(tqdm):
    """For a log file, which would keep every redrawing of a bar."""

    monitor_interval = 0  # the monitor would redraw it every ten seconds

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:
            print(self, file=sys.stderr, flush=True)
        return False  # nothing is left to wipe


def write(line: str) -> None:
    """Print a line without breaking a bar."""
    (tqdm.write if sys.stderr.isatty() else print)(line)


def progress(items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """Takes `tqdm`'s options."""
    if sys.stderr.isatty():
        return tqdm(items, **options)
    count = "{n} of {total}, {remaining} left" if options.get("total") else "{n}"
    seldom = {"delay": LINE_SECONDS, "mininterval": LINE_SECONDS, "miniters": 1, "leave": False}
    return _Lines(items, **options | seldom, bar_format=f"{{desc}}: {count}{{postfix}}")
