"""Where bytes become text, for every reader."""

import hashlib
import io
import json
import sys
from pathlib import Path

from comix_pl.errors import ComixError

STDIN = Path("-")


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
        raise ComixError(
            f"{path}:{line}: not {encoding} text; save it as UTF-8 or name its --encoding"
        ) from error
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """Every line, blank ones too. Unlike `str.splitlines`, only line ends end a line."""
    return [line.removesuffix("\n") for line in io.StringIO(read_text(path, encoding))]


def read_aligned(paths: list[Path], encoding: str = "utf-8") -> list[list[str]]:
    """The lines of several files that must be equally long."""
    files = [read_lines(path, encoding) for path in paths]
    if len({len(lines) for lines in files}) > 1:
        counts = ", ".join(f"{p} has {len(lines)}" for p, lines in zip(paths, files, strict=True))
        raise ComixError(f"the files must have the same number of lines: {counts}")
    return files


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
