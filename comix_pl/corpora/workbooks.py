"""Read the cells of an xlsx workbook as text. Formulas give their saved values, and never run."""

import warnings
from datetime import datetime
from pathlib import Path
from typing import Any

from comix_pl.errors import ComixError


class Failed(str):
    """What a cell shows in place of its text, such as #NAME? for one that begins with =."""


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows, from the first, of each visible sheet that has any. A sheet's are equally long."""
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {s.title: _rows(s) for s in book.worksheets if s.sheet_state == "visible"}
    except OSError as error:
        raise ComixError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # a damaged archive can raise nearly anything
        raise ComixError(
            f"{path}: not an xlsx workbook, or one with a password ({error})"
        ) from error
    return {name: rows for name, rows in sheets.items() if any(rows)}


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly, and the rest would be lost
    rows = [list(map(_text, row)) for row in sheet.iter_rows()]
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
    width = max(map(len, rows), default=0)
    return [row and row + [""] * (width - len(row)) for row in rows]


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None:
            return ""
        case str(text):
            return Failed(text) if cell.data_type == "e" else unescape(text).replace("\r\n", "\n")
        case bool(flag):
            return str(flag).upper()
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
    return str(cell.value)
