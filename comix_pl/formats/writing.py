"""Write rows as CSV, TSV, xlsx or JSON Lines, in chunks. Text stays text in a spreadsheet."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

from comix_pl.atomic import atomic
from comix_pl.errors import ComixError
from comix_pl.formats.records.objects import Number

Row = Mapping[str, object]
Chunks = Iterable[Sequence[Row]]

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+@-]|[\t\r]")
_NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)"
)
_SHEET_ROWS, _CELL_LENGTH = 1_048_576, 32_767


def as_json(value: object) -> str:
    """With the numbers that a JSON file had as numbers again."""

    def plain(value: object) -> object:
        if isinstance(value, Number):
            return json.loads(value)
        if isinstance(value, Mapping):
            return {name: plain(own) for name, own in value.items()}
        return list(map(plain, value)) if isinstance(value, list | tuple) else value

    return json.dumps(plain(value), ensure_ascii=False, default=str)


def _write_lines(path: Path, chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{as_json(row)}\n" for row in chain.from_iterable(chunks))


def _cells(chunks: Chunks) -> Iterator[list[str | float]]:
    """The header, and then each row. The rows wait on disk until all their columns are known."""

    def cell(value: object) -> str | float:
        return "" if value is None else value if isinstance(value, str | float) else as_json(value)

    names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for rows in chunks:
            names |= dict.fromkeys(chain(*sorted(rows, key=len, reverse=True)))
            for row in rows:
                print(json.dumps({name: cell(value) for name, value in row.items()}), file=waiting)
        yield list(names)
        waiting.seek(0)
        for cells in map(json.loads, waiting):
            yield [cells.get(name, "") for name in names]


def _write_delimited(delimiter: str, path: Path, chunks: Chunks) -> None:
    """Excel needs the byte-order mark, and takes a cell that begins with ' for text."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            for row in _cells(chunks)
        )


def _write_workbook(path: Path, chunks: Chunks) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def text(value: str, row: int) -> object:
        escaped = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(escaped) > _CELL_LENGTH:
            raise ComixError(f"row {row} has a text too long for an xlsx cell; write CSV instead")
        (cell := WriteOnlyCell(sheet, escaped)).data_type = "s"
        return cell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")
    try:
        for number, row in enumerate(_cells(chunks), 1):
            if number > _SHEET_ROWS:
                raise ComixError(f"a sheet holds {_SHEET_ROWS:,} rows at most; write CSV instead")
            sheet.append([text(c, number) if isinstance(c, str) and c else c for c in row])
    finally:
        workbook.save(path)  # which also clears its temporary file away


WRITERS: dict[str, Callable[[Path, Chunks], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_workbook,
    ".jsonl": _write_lines,
}


def write_rows(path: Path, chunks: Chunks) -> None:
    """The file appears whole or not at all."""
    chunks = iter(chunks)
    if not (first := next(chunks, None)):
        raise ComixError(f"the input has no rows, so {path} is not written")
    try:
        with atomic(path) as draft:
            WRITERS[path.suffix.lower()](draft, chain([first], chunks))
    except OSError as error:
        raise ComixError(f"cannot write {path}: {error.strerror or error}") from error
