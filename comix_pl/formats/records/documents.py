"""Where bytes become lines of text, for every reader."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeVar

import webencodings

from comix_pl.errors import ComixError
from comix_pl.formats.reading import STDIN

LONGEST = 1_000_000  # characters in a line or a text
HEAD = 500  # how many rows a table's layout is found from
_CHUNK = 1 << 16

Item = TypeVar("Item")


@lru_cache(maxsize=1)
def read_once(stream: TextIO) -> bytes:
    """All of a stream such as standard input, however often it is asked for."""
    return stream.buffer.read()


@dataclass(frozen=True)
class Document:
    """A file that can be read more than once, even if it is a pipe. `-` is standard input."""

    path: Path
    encoding: str = "utf-8"

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            is_file = self.path != STDIN and self.path.is_file()
            file: BinaryIO = self.path.open("rb") if is_file else io.BytesIO(self._piped)
        except OSError as error:
            raise ComixError(f"{self.path}: {error.strerror}") from error
        with file:
            yield file

    @cached_property
    def _piped(self) -> bytes:
        return read_once(sys.stdin) if self.path == STDIN else self.path.read_bytes()

    def starts_with(self, signature: bytes) -> bool:
        with self.open() as file:
            return file.read(len(signature)) == signature

    @cached_property
    def head(self) -> list[str]:
        """The first lines, blank ones too."""
        return list(islice(self.lines(), HEAD))

    @cached_property
    def opening(self) -> str:
        """How the text begins after any blank lines, up to the end of that line or chunk."""
        text = next((text for text in self.chunks() if text.strip()), "")
        return text.lstrip().partition("\n")[0].rstrip()

    def chunks(self) -> Iterator[str]:
        """The text, piece by piece, with LF line ends. A byte-order mark names the encoding."""
        line, newlines = 1, io.IncrementalNewlineDecoder(None, translate=True)
        with self.open() as file:
            data = iter(partial(file.read, _CHUNK), b"")
            try:
                for text in webencodings.iter_decode(data, self._codec, errors="strict")[0]:
                    if line == 1 and text.partition("\n")[0].count("\0") > 1:  # UTF-16, unmarked
                        raise self._not_text(line, "plain")
                    yield (text := newlines.decode(text))
                    line += text.count("\n")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise self._not_text(line, self.encoding) from error
        yield newlines.decode("", final=True)

    def lines(self) -> Iterator[str]:
        """Every line, blank ones too. Unlike with `str.splitlines`, only line ends end one."""
        number, rest = 1, ""
        for text in self.chunks():
            *whole, rest = (rest + text).split("\n")
            if len(whole[0] if whole else rest) > LONGEST:  # the others are shorter than a chunk
                raise ComixError(
                    f"{self.path}:{number}: a line may have {LONGEST:,} characters at most"
                )
            yield from whole
            number += len(whole)
        if rest:
            yield rest

    @property
    def _codec(self) -> webencodings.Encoding:
        try:
            "a".encode(self.encoding)  # refuses codecs that are not for text, such as zip
            return webencodings.Encoding(self.encoding, codecs.lookup(self.encoding))
        except LookupError as error:
            raise ComixError(f"--encoding: unknown encoding {self.encoding!r}") from error

    def _not_text(self, line: int, encoding: str) -> ComixError:
        return ComixError(
            f"{self.path}:{line}: not {encoding} text; save it as UTF-8 or name its --encoding"
        )


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return list(Document(path, encoding).lines())


def side_by_side(
    paths: Sequence[Path], streams: Sequence[Iterable[Item]], blank: Item, unit: str = "lines"
) -> Iterator[tuple[Item, ...]]:
    """The items of several files, which must be equally long but for `blank` ones at the end."""
    rows: Iterator[tuple[Any, ...]] = zip_longest(*streams)
    for whole, row in enumerate(rows):
        if None not in row:
            yield row
            continue
        counts = [whole] * len(paths)
        for number, rest in enumerate(chain([row], rows), whole + 1):
            counts = [
                n if x in (None, blank) else number for n, x in zip(counts, rest, strict=True)
            ]
        if max(counts) > whole:
            found = ", ".join(f"{path} has {n}" for path, n in zip(paths, counts, strict=True))
            raise ComixError(f"the files must have the same number of {unit}: {found}")
