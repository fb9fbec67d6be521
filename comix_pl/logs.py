"""What a command says on standard error: log lines, and progress."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

# Pass this as a log call's `extra` to say a message once, and not at every step of a chain.
ONCE = {"once": True}
_LINE_SECONDS = 60  # between lines of progress, when standard error is no terminal


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Within the block, print the project's log messages on standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("comix: %(message)s"))
    handler.addFilter(_RepeatFilter())
    logs = [logging.getLogger(package) for package in ("comix_pl", "comix_stages")]
    for log in logs:
        log.handlers = [handler]
        log.propagate = False
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        for log in logs:
            log.handlers = []
            log.propagate = True


def write(line: str) -> None:
    """Print a line on standard output, without breaking a progress bar."""
    if sys.stderr.isatty():
        tqdm.write(line)
    else:
        print(line)


def progress(items: Iterable[object] | None = None, **options: Any) -> tqdm:
    """A progress bar on a terminal, and elsewhere a line each minute. Takes `tqdm`'s options."""
    if sys.stderr.isatty():
        return tqdm(items, **options)
    count = "{n} of {total}, {remaining} left" if options.get("total") else "{n}"
    options |= {"delay": _LINE_SECONDS, "mininterval": _LINE_SECONDS, "miniters": 1, "leave": False}
    return _ProgressLines(items, **options, bar_format=f"{{desc}}: {count}{{postfix}}")


class _RepeatFilter(logging.Filter):
    """Drops a message that is marked `ONCE` if it has been said before."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if not getattr(record, "once", False):
            return True
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


class _ProgressLines(tqdm):
    """Prints progress as plain lines, because a log file would keep every redrawing of a bar."""

    monitor_interval = 0  # the monitor would redraw it every ten seconds

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:
            print(self, file=sys.stderr, flush=True)
        return False  # nothing is left to wipe
