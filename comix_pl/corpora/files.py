"""Where bytes become text, for every reader."""

import hashlib
import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, TextIO, TypeVar

from comix_pl.errors import ComixError

STDIN = Path("-")
LONGEST = 1_000_000  # characters in a line or a text
Item = TypeVar("Item")


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A file's text with LF line ends and no byte-order mark; `-` is standard input."""
    try:
        data = sys.stdin.buffer.read() if path == STDIN else path.read_bytes()
        text = data.decode(encoding)
    except OSError as error:
        raise ComixError(f"{path}: {error.strerror}") from error
    except LookupError as error:
        raise ComixError(f"--encoding: {error}") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _not_text(path, line, encoding) from error
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()


def split_lines(text: str, path: Path, limited: bool = True) -> Iterator[str]:
    """Every line, blank ones too. Unlike `str.splitlines`, only line ends end a line."""
    return _lines(io.StringIO(text), path, limited)


def stream_lines(path: Path, encoding: str = "utf-8", limited: bool = True) -> Iterator[str]:
    """The lines of `read_text`, without holding a file in memory."""
    if not is_rereadable(path):
        yield from split_lines(read_text(path, encoding), path, limited)
        return
    try:
        with path.open(encoding=encoding) as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield from _lines(file, path, limited)
    except (OSError, LookupError, UnicodeError):
        read_text(path, encoding)  # which tells the line at fault
        raise


def _lines(file: TextIO, path: Path, limited: bool) -> Iterator[str]:
    for number, line in enumerate(
        iter(partial(file.readline, LONGEST + 1 if limited else -1), ""), 1
    ):
        line = line.removesuffix("\n")
        if limited and len(line) > LONGEST:
            raise ComixError(f"{path}:{number}: a line may have {LONGEST:,} characters at most")
        if number == 1 and line.count("\0") > 1:  # as UTF-16 without a byte-order mark has
            raise _not_text(path, number, "plain")
        yield line


def _not_text(path: Path, line: int, encoding: str) -> ComixError:
    return ComixError(
        f"{path}:{line}: not {encoding} text; save it as UTF-8 or name its --encoding"
    )


def is_rereadable(path: Path) -> bool:
    """Standard input and pipes are not."""
    return path != STDIN and path.is_file()


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return list(stream_lines(path, encoding))


def side_by_side(
    paths: Sequence[Path], streams: Sequence[Iterable[Item]], unit: str = "lines"
) -> Iterator[tuple[Item, ...]]:
    """The items of several files that must be equally long."""
    rows: Iterator[tuple[Any, ...]] = zip_longest(*streams)
    for whole, row in enumerate(rows):
        if None in row:
            counts = [whole] * len(paths)
            for rest in chain([row], rows):
                counts = [n + (item is not None) for n, item in zip(counts, rest, strict=True)]
            found = ", ".join(f"{path} has {n}" for path, n in zip(paths, counts, strict=True))
            raise ComixError(f"the files must have the same number of {unit}: {found}")
        yield row


def read_aligned(paths: list[Path], encoding: str = "utf-8") -> list[list[str]]:
    """The lines of each of several files that must be equally long."""
    rows = list(side_by_side(paths, [stream_lines(path, encoding) for path in paths]))
    return [[row[number] for row in rows] for number in range(len(paths))]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def model_key(name: str) -> str:
    """A hub model is known by its name, and a folder by its contents."""
    if not Path(name).is_dir():
        return name
    return digest({file.name: sha256(file) for file in Path(name).iterdir() if file.is_file()})
