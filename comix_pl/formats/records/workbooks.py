"""Read a sheet of an xlsx workbook as text. Formulas give their saved values, and never run."""

import logging
import warnings
from datetime import datetime
from typing import Any

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.tables import Fault, Row, Table, is_blank
from comix_pl.formats.schema import Schema, name_key

log = logging.getLogger(__name__)

Cells = list[list[str | Fault]]


def read_workbook(document: Document, schema: Schema, reading: Reading) -> Table:
    """Read the sheet that was asked for, or the only visible one that could hold the data."""
    path = document.path
    sheets, visible = _read_sheets(document)

    def table_of(name: str) -> Table:
        rows = (Row(f"{path}:{number}", cells) for number, cells in enumerate(sheets[name], 1))
        return Table(path, rows, chosen={"sheet": name} if len(visible) > 1 else {})

    if requested := reading.sheet or reading.remembered.get("sheet", ""):
        if requested in sheets:
            return table_of(requested)
        for name in sheets:
            if name_key(name) == name_key(requested):
                return table_of(name)
        if requested.isdecimal() and 0 < int(requested) <= len(visible):
            return table_of(visible[int(requested) - 1])
    if reading.sheet:
        raise ComixError(f"{path} has no sheet {reading.sheet!r}, only: {', '.join(sheets)}")

    filled = [name for name in visible if any(sheets[name])]
    if not filled:
        return Table(path, rows=iter(()))
    candidates = [name for name in filled if _could_hold(sheets[name], schema)] or filled[:1]
    if len(candidates) > 1:
        cause = f"the sheets {', '.join(map(repr, candidates))} could each hold the data"
        table_of(candidates[0]).ask(cause, "Choose one with --sheet NAME", reading)
    if len(filled) > 1:
        log.info("%s: of %d sheets, only %s is read", path, len(filled), candidates[0])
    return table_of(candidates[0])


def _could_hold(rows: Cells, schema: Schema) -> bool:
    """Whether a sheet has several filled cells, and a row with enough of them for an example."""
    counts = [sum(not is_blank(cell) for cell in row) for row in rows]
    return sum(counts) > 1 and max(counts) >= len(schema.required)


def _read_sheets(document: Document) -> tuple[dict[str, Cells], list[str]]:
    """Each sheet's rows by its name, and the names of the sheets that are visible."""
    import openpyxl

    with document.open() as file, warnings.catch_warnings(action="ignore"):  # about styles
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            visible = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
            return {sheet.title: _rows(sheet) for sheet in sheets}, visible
        except Exception as error:  # a damaged archive can raise nearly anything
            raise ComixError(
                f"{document.path}: not an xlsx workbook, or one with a password ({error})"
            ) from error


def _rows(sheet: Any) -> Cells:
    """A sheet's rows from the first. Blank rows have no cells, and the others are equally wide."""
    sheet.reset_dimensions()  # some programs state them wrongly, and the rest would be lost
    rows = [list(map(_text, row)) for row in sheet.iter_rows()]
    for row in rows:
        while row and is_blank(row[-1]):
            row.pop()
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) if row else [] for row in rows]


def _text(cell: Any) -> str | Fault:
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None:
            return ""
        case str(error) if cell.data_type == "e":
            return Fault(f"the cell shows the error {error}; type ' before a text")
        case str(text):
            return unescape(text).replace("\r\n", "\n")
        case bool(flag):
            return str(flag).upper()
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
    return str(cell.value)
