"""Define what every format is read into, before any column is chosen: a `Table` of rows of cells.

A reader puts a `Fault` in a cell that it cannot read. If that cell is ever used, `as_text` or
`as_list` raises `Unusable`, and the row is left out.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, dropwhile, islice
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple, NoReturn

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.documents import HEAD, LONGEST
from comix_pl.types import JsonObject

# The start of a cell that a spreadsheet may run as a formula. A signed number is none.
FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+@-]|[\t\r]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_OBJECTS_FOR_NAMES = 10 * HEAD  # how many objects a table's columns are found from
# How much of a table a question to the user shows.
_SHOWN_ROWS = 3
_SHOWN_COLUMNS = 8
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
# A list of strings and whole numbers as Python prints it, or as NumPy does, without commas.
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_STRING}|-?\d+)[,\s]*)*\]")


class Unusable(ComixError):
    """A row that cannot be an example.

    Args:
        reason: Why not. It does not say where the row is.
        where: The file and line of the cause, if that is more exact than the record's own place.
    """

    def __init__(self, reason: str, where: str | None = None) -> None:
        super().__init__(reason)
        self.where = where


class Skipped(Unusable):
    """A row that its labeller passed over. However many there are, the file was read rightly."""


class Unlabelled(ComixError):
    """A file that has a task's inputs, but not its targets."""


@dataclass(frozen=True)
class Fault:
    """A stand-in for a value that could not be read. It matters only if that value is used."""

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
    """One row of a table.

    Attributes:
        where: Its file and line, for messages.
        cells: Texts or faults; or, in a format such as JSON, whatever values that holds.
    """

    where: str
    cells: list[Any]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is filled."""
        width = len(self.cells)
        while width and is_blank(self.cells[width - 1]):
            width -= 1
        return width

    @property
    def texts(self) -> list[str]:
        return [cell.strip() if isinstance(cell, str) else str(cell) for cell in self.cells]

    def cell(self, column: int) -> object:
        """The cell in a column, which is empty if the row ends before it."""
        return self.cells[column] if column < len(self.cells) else ""


class Record(NamedTuple):
    """A row's values by field. A blank row has none."""

    where: str
    values: JsonObject


@dataclass
class Table:
    """A file's rows, with what its reader knows about them.

    Attributes:
        rows: All of them, blank ones and any header too. They can be gone through once.
        names: The columns' names, in a format that has them apart from the rows, as JSON has.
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
        """Make a table of objects and their places. The columns are the first objects' keys."""
        objects = iter(objects)
        first = list(islice(objects, _OBJECTS_FOR_NAMES))
        names = list(dict.fromkeys(key for _, values in first for key in values))
        rows = (Row(where, NamedCells(values, names)) for where, values in chain(first, objects))
        return cls(path, rows, names)

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not blank. They stay among `rows`."""
        taken = []
        filled = []
        for row in self.rows:
            taken.append(row)
            if row.width:
                filled.append(row)
            if len(filled) == HEAD:
                break
        self.rows = chain(taken, self.rows)
        return filled

    def head_below(self, header: Row) -> list[Row]:
        """The rows of `head` that follow the header."""
        return self.head[self.head.index(header) + 1 :]

    def rows_below(self, header: Row) -> Iterator[Row]:
        """All the rows that follow the header. They can be gone through once."""
        from_header = dropwhile(lambda row: row is not header, self.rows)
        return islice(from_header, 1, None)

    def ask(
        self, cause: str, advice: str, reading: Reading, error: type[ComixError] = ComixError
    ) -> NoReturn:
        """Stop with an error that shows the first rows, and tells the user how to settle a doubt.

        Args:
            cause: What is wrong or in doubt.
            advice: What to do. It names flags plainly, as in `--columns`.
            reading: Its `flags` turn those into this file's, such as `--parallel-columns`.
            error: The class to raise.
        """
        if reading.flags is None:
            advice = "Save it as one table, with a header that names the columns as the docs do"
        else:
            prefix = reading.flags[len("--") :]
            advice = re.sub(r"--(no-)?", rf"--\1{prefix}", advice)
        rows = [self.names] if self.names else []
        rows += [row.texts for row in self.head[:_SHOWN_ROWS]]
        lines = [f"{self.path}: {cause}. It begins:"]
        for row in rows:
            cells = (shorten(repr(cell[:200]), width=60) for cell in row[:_SHOWN_COLUMNS])
            lines.append(f"  {' | '.join(cells)}")
        raise error("\n".join([*lines, advice]))


def most(facts: Iterable[bool]) -> bool:
    """Whether more than half of the facts are true."""
    counts = Counter(facts)
    return counts[True] > counts[False]


def mostly_repeat(values: Sequence[str]) -> bool:
    """Whether each value comes at least twice on average, as labels do and texts do not."""
    return 2 * len(set(values)) <= len(values)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def unpacked(value: object) -> object:
    """Parse a cell that holds JSON, or a list as Python or NumPy prints it.

    Whole numbers in it become text. Any other value comes back as it is.
    """
    if not isinstance(value, str):
        return value
    text = value.strip()
    if not text.startswith(("[", '{"')):
        return value
    is_printed_spans = text.startswith("[[") and '"' not in text  # as in [[0, 3, 'PER']]
    try:
        return json.loads(text.replace("'", '"') if is_printed_spans else text, parse_int=str)
    except (ValueError, RecursionError):
        if not _PRINTED_LIST.fullmatch(text):
            return value
    try:
        return [str(ast.literal_eval(item)) for item in re.findall(rf"{_STRING}|-?\d+", text)]
    except (ValueError, SyntaxError):
        return value


def as_text(value: object) -> str:
    """Return a cell's text, or raise `Unusable` if it holds something else. None is empty."""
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
    """Return a cell's list, or raise `Unusable` if it holds something else."""
    if not isinstance(value, list):
        raise _unexpected("a list", value)
    return value


def json_excerpt(value: object) -> str:
    """The start of a value as JSON, to show in an error."""
    return json.dumps(value, ensure_ascii=False, default=str)[:40]


def _unexpected(expected: str, value: object) -> Unusable:
    if isinstance(value, Fault):
        return value.error(value.reason, value.where)
    return Unusable(f"expected {expected}, found {json_excerpt(value)}")
