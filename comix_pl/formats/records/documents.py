"""Open a file or standard input, and decode its bytes into lines of text for every reader."""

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
_CHUNK = 1 << 16  # bytes to read at once

Item = TypeVar("Item")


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
        """Yield the text in pieces, with LF line ends. A byte-order mark overrules the encoding."""
        line_number = 1
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        with self.open() as file:
            blocks = iter(partial(file.read, _CHUNK), b"")
            try:
                texts, _ = webencodings.iter_decode(blocks, self._codec, errors="strict")
                for text in texts:
                    # NULs in the first line are a sign of UTF-16 without a byte-order mark.
                    if line_number == 1 and text.partition("\n")[0].count("\0") > 1:
                        raise self._not_text(line_number, "plain")
                    chunk = newlines.decode(text)
                    yield chunk
                    line_number += chunk.count("\n")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line_number += error.object.count(b"\n", 0, error.start)
                raise self._not_text(line_number, self.encoding) from error
        yield newlines.decode("", final=True)

    def lines(self) -> Iterator[str]:
        """Yield every line, blank ones too. Unlike in `str.splitlines`, only line ends end one."""
        number = 1
        unfinished = ""
        for chunk in self.chunks():
            *finished, unfinished = (unfinished + chunk).split("\n")
            first_line = finished[0] if finished else unfinished
            if len(first_line) > LONGEST:  # the others are shorter than a chunk
                raise ComixError(
                    f"{self.path}:{number}: a line may have {LONGEST:,} characters at most"
                )
            yield from finished
            number += len(finished)
        if unfinished:
            yield unfinished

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


@lru_cache(maxsize=1)
def read_once(stream: TextIO) -> bytes:
    """All of a stream such as standard input, however often it is asked for."""
    return stream.buffer.read()


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return list(Document(path, encoding).lines())


def side_by_side(
    paths: Sequence[Path], streams: Sequence[Iterable[Item]], blank: Item, unit: str = "lines"
) -> Iterator[tuple[Item, ...]]:
    """Zip the items of several files, which must be equally long but for blank ones at the end.

    Args:
        paths: The files, for the error.
        streams: Each file's items.
        blank: The item that does not count at the end of a file, such as an empty line.
        unit: What the error calls the items.
    """
    rows: Iterator[tuple[Any, ...]] = zip_longest(*streams)
    for shortest, row in enumerate(rows):
        if None not in row:
            yield row
            continue
        # A file has ended. Go through the rest, to find each file's last item that is not blank.
        lengths = [shortest] * len(paths)
        for number, items in enumerate(chain([row], rows), shortest + 1):
            for index, item in enumerate(items):
                if item not in (None, blank):
                    lengths[index] = number
        if max(lengths) > shortest:
            listed = ", ".join(
                f"{path} has {length}" for path, length in zip(paths, lengths, strict=True)
            )
            raise ComixError(f"the files must have the same number of {unit}: {listed}")
