"""Read named columns from TSV, CSV, JSON and JSON Lines files."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from comix_pl.corpora.files import read_lines, read_text
from comix_pl.errors import ComixError

log = logging.getLogger(__name__)

# For each field, the column names that it may have, best first; or its column's number.
Fields = Mapping[str, Sequence[str]]
Row = tuple[int, list[str]]

UNREAD = (".xlsx", ".xls", ".ods", ".parquet")
_HEADER_WITHIN = 10
_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]*"")+[^"]*)"')


def read_table(
    path: Path, fields: Fields, optional: Fields, encoding: str = "utf-8"
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each record's place ("file:line") and its stripped values by field."""
    if path.suffix.lower() in UNREAD:
        raise ComixError(f"{path}: cannot read {path.suffix} files; export it as CSV or TSV")
    if path.suffix.lower() in (".json", ".jsonl"):
        for where, record in _json_records(path, encoding):
            columns = _find(list(record), {**fields, **optional})
            if missing := [field for field in fields if field not in columns]:
                raise ComixError(f"{where}: no {missing[0]} among {list(record)}; use --columns")
            values = list(record.values())
            yield where, {field: _text(values[n], where) for field, n in columns.items()}
        return

    rows = _rows(path, fields, encoding)
    start, columns, width = _layout(path, rows, fields, optional)
    for line, cells in rows[start:]:
        if any(cells[width:]) or len(cells) <= max(columns.values()):
            raise ComixError(
                f"{path}:{line}: expected {width} columns, found {len(cells)}; "
                "a text with a separator or a line break in it needs quoted CSV or JSON"
            )
        yield f"{path}:{line}", {field: cells[number] for field, number in columns.items()}


def _find(names: Sequence[str], fields: Fields) -> dict[str, int]:
    """The column of each field that `names` has."""
    keys = [_key(name) for name in names]
    found = {}
    for field, aliases in fields.items():
        if matches := [keys.index(_key(alias)) for alias in aliases if _key(alias) in keys]:
            found[field] = matches[0]
    return found


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _header(rows: Sequence[Row], fields: Fields) -> int | None:
    for number, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        if len(_find(cells, fields)) == len(fields):
            return number
    return None


def _layout(
    path: Path, rows: Sequence[Row], fields: Fields, optional: Fields
) -> tuple[int, dict[str, int], int]:
    """The first data row, each field's column, and how many columns a row may have."""
    if not rows:
        raise ComixError(f"{path}: the file is empty")
    line, first = rows[0]
    if all(names[0].isdecimal() and int(names[0]) for names in fields.values()):
        columns = {field: int(names[0]) - 1 for field, names in fields.items()}
        return 0, columns, max(len(first), max(columns.values()) + 1)
    if (header := _header(rows, fields)) is not None:
        line, names = rows[header]
        if header:
            log.info("%s: the header is on line %d; what is above it is not read", path, line)
        return header + 1, _find(names, {**fields, **optional}), len(names)
    named = any(len(names) == 1 for names in fields.values())
    if named or len(first) != len(fields) or _find(first, fields):
        wanted = " and ".join(f"{field} ({', '.join(names)})" for field, names in fields.items())
        raise ComixError(
            f"{path}:{line}: expected {len(fields)} columns without a header, or a header with "
            f"{wanted}, but found {first[:8]}. Give names or numbers with --columns"
        )
    return 0, {field: number for number, field in enumerate(fields)}, len(fields)


def _rows(path: Path, fields: Fields, encoding: str) -> list[Row]:
    """The rows that are not empty, split at the separator that shows a header."""
    text = read_text(path, encoding)
    is_csv = path.suffix.lower() == ".csv"
    separators = ",;\t|" if is_csv else "\t,;|"
    head = [line for line in text.split("\n") if line.strip(" ,;\t|")][:_HEADER_WITHIN]
    for separator in separators:
        trial = [(0, [cell.strip(' "') for cell in line.split(separator)]) for line in head]
        if _header(trial, fields) is not None:
            break
    else:
        separator = (
            max(separators, key=lambda s: sum(s in line for line in head)) if is_csv else "\t"
        )
    cells = [cell for line in head for cell in line.split(separator) if cell]
    quoted = separator != "\t" or all(cell[0] == cell[-1] == '"' for cell in cells)
    rows = _split_quoted(path, text, separator) if quoted else _split_tabs(text)
    stripped = ((line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [(line, cells) for line, cells in stripped if any(cells)]


def _split_tabs(text: str) -> Iterator[Row]:
    """Quotes are text, unless a cell is quoted with doubled quotes inside, as spreadsheets do."""
    for number, line in enumerate(text.split("\n"), 1):
        matches = ((cell, _SPREADSHEET_QUOTED.fullmatch(cell)) for cell in line.split("\t"))
        yield number, [match[1].replace('""', '"') if match else cell for cell, match in matches]


def _split_quoted(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ComixError(f"{path}:{line}: bad quoting ({error})") from error


def _json_records(path: Path, encoding: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if path.suffix.lower() == ".jsonl":
        lines = enumerate(read_lines(path, encoding), 1)
        records = [(f"{path}:{n}", _parse(line, path, n)) for n, line in lines if line.strip()]
    else:
        listed = _parse(read_text(path, encoding), path, 1)
        if not isinstance(listed, list):
            raise ComixError(f"{path}:1: expected a list of objects")
        records = [(f"{path}: item {n}", record) for n, record in enumerate(listed, 1)]
    for where, record in records:
        if not isinstance(record, dict):
            raise ComixError(f"{where}: expected an object")
        nested = record.get("translation")  # the layout of Hugging Face translation sets
        yield where, nested if isinstance(nested, dict) else record


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise ComixError(f"{path}:{line + error.lineno - 1}: not JSON ({error.msg})") from error


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str):
        raise ComixError(f"{where}: expected text, found {json.dumps(value)[:40]}")
    return value.strip()
