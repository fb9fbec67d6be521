"""Read named columns from TSV, CSV, xlsx, JSON, JSON Lines and Parquet files."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, tee
from pathlib import Path
from typing import Any, Self

from comix_pl.corpora.cells import HEADER_WITHIN, Row, split_rows
from comix_pl.corpora.documents import Document, Record, as_text
from comix_pl.corpora.files import read_aligned
from comix_pl.errors import ComixError

log = logging.getLogger(__name__)

# For each field, the column names that it may have, best first.
Fields = Mapping[str, Sequence[str]]
# The user's own names or 1-based numbers for a schema's fields, in order.
Columns = Sequence[str] | None

_HEADER_WORDS = {"id", "uid", "index", "label"}


@dataclass(frozen=True)
class Schema:
    """What to read from a table.

    Attributes:
        fields: What every row has, in the order of a table without a header.
        optional: What a table may have too.
        spare: How many further columns a table without a header may have. They hold the optional
            fields, in order.
        verbatim: Fields that are not stripped.
    """

    fields: Fields
    optional: Fields = field(default_factory=dict)
    spare: int = 0
    verbatim: Sequence[str] = ()

    @property
    def names(self) -> Fields:
        return {**self.fields, **self.optional}

    def renamed(self, columns: Columns) -> Self:
        """The schema that goes by the user's columns in place of the usual names."""
        if not columns:
            return self
        if not len(self.fields) <= len(columns) <= len(self.names):
            raise ComixError(
                f"--columns takes a name or a number for each of: {', '.join(self.fields)}"
            )
        chosen = {name: (column,) for name, column in zip(self.names, columns, strict=False)}
        rest = {name: names for name, names in self.optional.items() if name not in chosen}
        return replace(self, fields=chosen, optional=rest)

    def find(self, header: Iterable[str]) -> dict[str, int]:
        """The column of each field that a header has."""
        keys = [_key(name) for name in header]
        found = {}
        for name, aliases in self.names.items():
            if matches := [keys.index(key) for key in map(_key, aliases) if key in keys]:
                found[name] = matches[0]
        return found

    def fits(self, header: Iterable[str]) -> bool:
        return self.fields.keys() <= self.find(header).keys()

    def pick(self, record: Mapping[str, Any], where: str) -> dict[str, Any]:
        """A JSON object's values, by field."""
        found, values = self.find(record), list(record.values())
        if missing := [name for name in self.fields if name not in found]:
            raise ComixError(f"{where}: no {missing[0]} among {list(record)}; use --columns")
        return {name: values[number] for name, number in found.items()}

    def tidy(self, values: Mapping[str, str]) -> dict[str, str]:
        return {
            name: value if name in self.verbatim else value.strip()
            for name, value in values.items()
        }


@dataclass(frozen=True)
class Table:
    """Each row's place and its values by field. Iterating passes over the blank rows."""

    rows: list[Record]
    has_header: bool = False

    def __iter__(self) -> Iterator[Record]:
        return ((where, values) for where, values in self.rows if values)


def read_table(document: Document, schema: Schema, columns: Columns = None) -> Table:
    rows, has_header = stream_table(document, schema, columns)
    return Table(list(rows), has_header)


def stream_table(
    document: Document, schema: Schema, columns: Columns = None
) -> tuple[Iterator[Record], bool]:
    """A `Table`'s rows, read as they are asked for, and whether it has a header."""
    if document.has_objects:
        return _json_rows(document, schema.renamed(columns)), False
    named = schema if numbered(columns) else schema.renamed(columns)
    top, rows = tee(split_rows(document, named.fits, unpad=not schema.verbatim))
    header, places, width = _layout(document.path, top, schema, columns)

    def record(line: int, cells: list[str]) -> Record:
        where = f"{document.path}:{line}"
        if not _filled(cells):
            return where, {}
        if _filled(cells[width:]) or len(cells) <= max(places.values()):
            raise ComixError(
                f"{where}: expected {width} columns, found {len(cells)}; "
                "a text with a separator or a line break in it needs quoted CSV or JSON"
            )
        return where, schema.tidy({name: as_text(cells[n], where) for name, n in places.items()})

    return (record(line, cells) for line, cells in rows if line > header), bool(header)


def read_aligned_table(paths: list[Path], schema: Schema, encoding: str) -> Table:
    """The table whose columns are line-aligned files, one for each field."""
    if len(paths) != len(schema.fields):
        raise ComixError(f"{paths[0]}: expected one table with {', '.join(schema.fields)}")
    place = " and ".join(map(str, paths))
    rows = []
    for line, cells in enumerate(zip(*read_aligned(paths, encoding), strict=True), 1):
        values = dict(zip(schema.fields, cells, strict=True)) if _filled(cells) else {}
        rows.append((f"{place}, line {line}", schema.tidy(values)))
    return Table(rows)


def complete(records: Iterable[Record], path: Path) -> list[dict[str, str]]:
    """The values of records, if there are any and none is empty."""
    rows = []
    for where, values in records:
        if empty := [name for name, value in values.items() if not value.strip()]:
            raise ComixError(f"{where}: the {empty[0]} is empty")
        rows.append(values)
    if not rows:
        raise ComixError(f"{path}: no examples")
    return rows


def numbered(columns: Columns) -> list[int]:
    """The columns, counted from 0, if all are given as numbers."""
    if columns and all(column.isdecimal() and int(column) for column in columns):
        return [int(column) - 1 for column in columns]
    return []


def _json_rows(document: Document, schema: Schema) -> Iterator[Record]:
    for where, record in document.objects():
        nested = record.get("translation")  # the layout of Hugging Face translation sets
        values = record and schema.pick(nested if isinstance(nested, dict) else record, where)
        yield where, schema.tidy({name: as_text(v, where) for name, v in values.items()})


def _layout(
    path: Path, rows: Iterable[Row], schema: Schema, columns: Columns
) -> tuple[int, dict[str, int], int]:
    """The header's line (0 for none), each field's column, and how many columns a row may have."""
    head = list(islice((row for row in rows if _filled(row[1])), HEADER_WITHIN))
    if not head:
        raise ComixError(f"{path}: the file is empty")
    wanted, numbers = schema.renamed(columns), numbered(columns)
    by_number = dict(zip(wanted.fields, numbers, strict=False))
    for line, cells in head:
        if (schema if numbers else wanted).fits(cells):
            if line != head[0][0]:
                log.info("%s: the header is on line %d; what is above it is not read", path, line)
            return line, wanted.find(cells) | by_number, len(cells)

    line, first = head[0]
    if numbers:
        return 0, by_number, max(len(first), max(numbers) + 1)
    least, width = len(schema.fields), len(first)
    while width > least and not first[width - 1].strip():
        width -= 1
    is_header = schema.find(first) or _HEADER_WORDS & set(map(_key, first))
    if columns or is_header or not least <= width <= least + schema.spare:
        names = " and ".join(f"{name} ({', '.join(n)})" for name, n in wanted.fields.items())
        raise ComixError(
            f"{path}:{line}: expected {least} columns without a header, or a header with "
            f"{names}, but found {first[:8]}. Give names or numbers with --columns"
        )
    if width > len(schema.names):
        log.info("%s: the first %d of %d columns are read", path, len(schema.names), width)
    return 0, dict(zip(schema.names, range(width), strict=False)), max(width, least + schema.spare)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _filled(cells: Iterable[str]) -> bool:
    return any(cell.strip() for cell in cells)
