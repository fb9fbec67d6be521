"""What every format is read into, before any column is chosen: rows of cells."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple, NoReturn

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.documents import HEAD, LONGEST
from comix_pl.types import JsonObject

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_SHOWN = 3
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_STRING}|-?\d+)[,\s]*)*\]")


class Unusable(ComixError):
    """A row that cannot be an example. The message does not say where it is, unless in `where`."""

    def __init__(self, reason: str, where: str | None = None) -> None:
        super().__init__(reason)
        self.where = where


class Skipped(Unusable):
    """A row that its labeller passed over. However many there are, the file was read rightly."""


class Unlabelled(ComixError):
    """A file that has a task's inputs, but not its targets."""


@dataclass(frozen=True)
class Fault:
    """In place of a value that could not be read. It matters only if that value is used."""

    reason: str
    where: str | None = None
    error: type[Unusable] = Unusable

    def __str__(self) -> str:
        return "?"


class NamedCells(list[object]):
    """The cells of an object, which may have further keys than its table has columns."""

    def __init__(self, values: Mapping[str, object], names: Iterable[str]) -> None:
        super().__init__(values.get(name, "") for name in names if values)
        self.values = values


class Row(NamedTuple):
    """`where` is its file and line. A cell is text, or in JSON whatever that holds."""

    where: str
    cells: list[Any]

    @property
    def width(self) -> int:
        """Up to the last cell that is filled."""
        width = len(self.cells)
        while width and is_blank(self.cells[width - 1]):
            width -= 1
        return width

    @property
    def texts(self) -> list[str]:
        return [cell.strip() if isinstance(cell, str) else str(cell) for cell in self.cells]


class Record(NamedTuple):
    """A row's values by field. A blank row has none."""

    where: str
    values: JsonObject


@dataclass
class Table:
    """`rows` can be gone through once.

    Attributes:
        names: Of the columns, in a format that has them apart from the rows, as JSON has.
        plain: Whether the file may be mere lines of text, which have no header.
        chosen: What was chosen on the way here, such as a sheet, for a model to remember.
        arranged: Whether the format's own reader has already obeyed `--columns`.
    """

    path: Path
    rows: Iterator[Row]
    names: list[str] | None = None
    plain: bool = False
    chosen: dict[str, str] = field(default_factory=dict)
    arranged: bool = False

    @classmethod
    def of_objects(cls, path: Path, objects: Iterable[tuple[str, Mapping[str, object]]]) -> "Table":
        """The columns are the keys that the first objects have."""
        objects = iter(objects)
        first = list(islice(objects, 10 * HEAD))
        names = list(dict.fromkeys(key for _, values in first for key in values))
        rows = (Row(where, NamedCells(values, names)) for where, values in chain(first, objects))
        return cls(path, rows, names)

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not blank. They stay among `rows`."""
        taken, filled = [], list[Row]()
        for row in self.rows:
            taken.append(row)
            filled += [row] if row.width else []
            if len(filled) == HEAD:
                break
        self.rows = chain(taken, self.rows)
        return filled

    def ask(
        self, cause: str, advice: str, reading: Reading, error: type[ComixError] = ComixError
    ) -> NoReturn:
        """Stop, with the first rows and what settles the doubt. `advice` names flags as `--x`."""
        if reading.flags is None:
            advice = "Save it as one table, with a header that names the columns as the docs do"
        else:
            advice = re.sub(r"--(no-)?", rf"--\1{reading.flags[2:]}", advice)
        rows = [self.names] if self.names else []
        rows += [row.texts for row in self.head[:_SHOWN]]
        shown = (" | ".join(shorten(repr(cell[:200]), 60) for cell in row[:8]) for row in rows)
        lines = [f"{self.path}: {cause}. It begins:", *(f"  {row}" for row in shown), advice]
        raise error("\n".join(lines))


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def unpacked(value: object) -> object:
    """What a cell holds as JSON, or as Python or NumPy prints a list; or else the value."""
    if not isinstance(value, str) or not (text := value.strip()).startswith(("[", '{"')):
        return value
    try:
        return json.loads(
            text.replace("'", '"') if _is_printed_spans(text) else text, parse_int=str
        )
    except (ValueError, RecursionError):
        if not _PRINTED_LIST.fullmatch(text):
            return value
    try:
        return [str(ast.literal_eval(item)) for item in re.findall(rf"{_STRING}|-?\d+", text)]
    except (ValueError, SyntaxError):
        return value


def _is_printed_spans(text: str) -> bool:
    return text.startswith("[[") and '"' not in text


def as_text(value: object) -> str:
    if isinstance(value, str):
        if len(value) > LONGEST:
            raise ComixError(f"a text may have {LONGEST:,} characters at most")
        if not value.isascii() and _HALF_CHARACTER.search(value):
            raise Unusable("the text has half of an escaped character, such as \\ud83d")
        return value
    if isinstance(value, bool):
        return json.dumps(value)
    if value is None:
        return ""
    raise _unexpected("text", value)


def as_list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise _unexpected("a list", value)
    return value


def _unexpected(wanted: str, value: object) -> Unusable:
    if isinstance(value, Fault):
        return value.error(value.reason, value.where)
    found = json.dumps(value, ensure_ascii=False, default=str)[:40]
    return Unusable(f"expected {wanted}, found {found}")
