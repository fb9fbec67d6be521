"""Where the library's progress and warnings go when it runs as a command."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("comix: %(message)s"))
    logs = [logging.getLogger(package) for package in ("comix_pl", "comix_stages")]
    for log in logs:
        log.handlers, log.propagate = [handler], False
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        for log in logs:
            log.handlers, log.propagate = [], True
