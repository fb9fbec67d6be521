"""Progress on standard error: a bar in a terminal, and elsewhere a plain line each minute."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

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
