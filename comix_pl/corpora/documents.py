"""A data file that a reader can look at before choosing a format, even if it is a pipe."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from comix_pl.corpora.files import (
    LONGEST,
    STDIN,
    is_rereadable,
    read_text,
    split_lines,
    stream_lines,
)
from comix_pl.corpora.parquet import read_rows
from comix_pl.corpora.workbooks import Failed
from comix_pl.errors import ComixError

UNREAD = (".xls", ".ods")
BINARY = (".xlsx", ".parquet")
DEEPEST = 100  # levels of JSON or XML
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_TWO_OBJECTS = re.compile(r"\{.*\}\n\{")

# A place ("file:line") and the named values there. A blank row has none.
Record = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Document:
    path: Path
    encoding: str

    @classmethod
    def read(cls, path: Path, encoding: str = "utf-8") -> Self:
        if path.suffix.lower() in UNREAD:
            raise ComixError(
                f"{path}: cannot read {path.suffix} files; export it as CSV, TSV or xlsx"
            )
        return cls(path, encoding)

    @cached_property
    def text(self) -> str:
        return read_text(self.path, self.encoding)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def opening(self) -> str:
        """The first line that is not blank, stripped."""
        return next(self._filled(), "")

    @property
    def is_workbook(self) -> bool:
        return self.suffix == ".xlsx"

    @property
    def has_objects(self) -> bool:
        """Whether rows name their own fields, as in JSON and Parquet."""
        if self.path == STDIN:
            return self.opening.startswith('{"') and self.opening.endswith("}")
        return self.suffix in (".json", ".jsonl", ".parquet")

    def lines(self) -> Iterator[tuple[str, str]]:
        """Every line, with its place. A binary file has none."""
        limited = self.suffix != ".json"  # which is often all on one line
        if self.suffix in BINARY:
            lines: Iterable[str] = ()
        elif is_rereadable(self.path):
            lines = stream_lines(self.path, self.encoding, limited)
        else:
            lines = split_lines(self.text, self.path, limited)
        return ((f"{self.path}:{number}", line) for number, line in enumerate(lines, 1))

    def objects(self) -> Iterator[Record]:
        """The objects of a JSON, JSON Lines or Parquet file, with their numbers as text."""
        if self.suffix == ".parquet":
            for number, row in enumerate(read_rows(self.path), 1):
                yield (
                    f"{self.path}: row {number}",
                    row if any(v != "" for v in row.values()) else {},
                )
        elif self._has_an_object_per_line():
            for number, (where, line) in enumerate(self.lines(), 1):
                yield where, as_object(self._parse(line, number), where) if line.strip() else {}
        elif isinstance(whole := self._parse(self.text, 1), list):
            for number, item in enumerate(whole, 1):
                yield (where := f"{self.path}: item {number}"), as_object(item, where)
        else:
            yield str(self.path), as_object(whole, str(self.path))

    def _filled(self) -> Iterator[str]:
        return (line.strip() for _, line in self.lines() if line.strip())

    def _has_an_object_per_line(self) -> bool:
        """pandas and Hugging Face save JSON Lines as `.json` too."""
        top = "\n".join(islice(self._filled(), 2))
        return bool(_TWO_OBJECTS.match(top)) if self.suffix == ".json" else not top.startswith("[")

    def _parse(self, text: str, line: int) -> Any:
        try:
            value = json.loads(text, parse_int=str, parse_float=str)
            if text.count("[") + text.count("{") <= DEEPEST or _depth(value) <= DEEPEST:
                return value
        except json.JSONDecodeError as error:
            line += error.lineno - 1
            raise ComixError(f"{self.path}:{line}: not JSON ({error.msg})") from error
        except RecursionError:
            pass
        raise ComixError(f"{self.path}:{line}: JSON may be nested {DEEPEST} deep at most")


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def as_object(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict) or not value:
        raise _unexpected("an object with fields", value, where)
    return value


def as_list(value: Any, where: str) -> list[Any]:
    if not isinstance(value, list):
        raise _unexpected("a list", value, where)
    return value


def as_text(value: Any, where: str) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        raise _unexpected("text", value, where)
    if isinstance(value, Failed):
        raise ComixError(f"{where}: the cell shows the error {value}; type ' before a text")
    if len(value) > LONGEST:
        raise ComixError(f"{where}: a text may have {LONGEST:,} characters at most")
    if not value.isascii() and _HALF_CHARACTER.search(value):
        raise ComixError(f"{where}: the text has half of an escaped character, such as \\ud83d")
    return value


def _unexpected(wanted: str, value: Any, where: str) -> ComixError:
    found = json.dumps(value, ensure_ascii=False, default=str)[:40]
    return ComixError(f"{where}: expected {wanted}, found {found}")
