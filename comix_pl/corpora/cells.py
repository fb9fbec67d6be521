"""Split a delimited file, or a workbook's sheet, into rows of cells."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from statistics import mode

from comix_pl.corpora.documents import Document
from comix_pl.corpora.files import LONGEST
from comix_pl.corpora.workbooks import read_sheets
from comix_pl.errors import ComixError

log = logging.getLogger(__name__)

# The line on which a row begins, and its cells.
Row = tuple[int, list[str]]
# Whether some cells are the header that the reader is looking for.
IsHeader = Callable[[Iterable[str]], bool]

HEADER_WITHIN = 10
_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]*"")+[^"]*)"')


def split_rows(document: Document, is_header: IsHeader, unpad: bool) -> Iterator[Row]:
    """Split at the separator that shows a header, or else at the likeliest one."""
    if document.is_workbook:
        return enumerate(_sheet(document, is_header), 1)
    head = _head(document)
    commonest = max(_separators(document), key=lambda s: sum(s in line for line in head))
    likeliest = commonest if document.suffix == ".csv" else "\t"
    separator = header_separator(document, is_header) or likeliest
    cells = [cell for line in head for cell in line.split(separator) if cell]
    if separator != "\t" or all(cell[0] == cell[-1] == '"' for cell in cells):
        return _split_quoted(document, separator, unpad)
    return _split_tabs(document)


def header_separator(document: Document, is_header: IsHeader) -> str | None:
    """The separator that shows a header near the top, if one does."""
    head = _head(document)
    for separator in _separators(document):
        if any(is_header(cell.strip(' "') for cell in line.split(separator)) for line in head):
            return separator
    return None


def _sheet(document: Document, is_header: IsHeader) -> list[list[str]]:
    """The only sheet with anything on it, or the only one with a header."""
    sheets = read_sheets(document.path)
    if len(sheets) < 2:
        return next(iter(sheets.values()), [])
    tops = {name: islice(filter(None, rows), HEADER_WITHIN) for name, rows in sheets.items()}
    headed = [name for name, top in tops.items() if any(map(is_header, top))]
    if len(headed) != 1:
        raise ComixError(
            f"{document.path}: several sheets could hold the data ({', '.join(headed or sheets)}); "
            "save each that does as a file of its own"
        )
    log.info("%s: of %d sheets, only %s is read", document.path, len(sheets), headed[0])
    return sheets[headed[0]]


def _separators(document: Document) -> str:
    return ",;\t|" if document.suffix == ".csv" else "\t,;|"


def _head(document: Document) -> list[str]:
    filled = (line for _, line in document.lines() if line.strip(" ,;\t|"))
    return list(islice(filled, HEADER_WITHIN))


def _split_tabs(document: Document) -> Iterator[Row]:
    """Quotes are text, unless a cell is quoted with doubled quotes inside, as spreadsheets do."""
    for number, (_, line) in enumerate(document.lines(), 1):
        cells = line.split("\t")
        if '""' in line:
            matches = ((cell, _SPREADSHEET_QUOTED.fullmatch(cell)) for cell in cells)
            cells = [match[1].replace('""', '"') if match else cell for cell, match in matches]
        yield number, cells


def _split_quoted(document: Document, separator: str, unpad: bool) -> Iterator[Row]:
    """A line whose quoting is wrong is read as it stands, if that gives a row's usual width."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    head = _head(document)
    unquoted = [line for line in head if '"' not in line and separator in line]
    width = mode(line.count(separator) + 1 for line in unquoted or head or [""])
    fresh, number = (line for _, line in document.lines()), 1
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # those that a stray quote swallowed, last first

    def lines() -> Iterator[str]:
        while (line := again.pop() if again else next(fresh, None)) is not None:
            taken.append(line)
            yield f"{line}\n"

    while True:
        where = f"{document.path}:{number}"
        try:
            cells = next(
                csv.reader(lines(), delimiter=separator, skipinitialspace=unpad, strict=True)
            )
        except StopIteration:
            return
        except csv.Error as error:
            cells = taken[0].split(separator)
            if len(cells) != width:
                raise ComixError(f"{where}: bad quoting ({error})") from error
            log.warning("%s: a stray quote is read as text", where)
            again += reversed(taken[1:])
            del taken[1:]
        if len(taken) > 1 and all(line.count(separator) + 1 == width for line in taken):
            log.warning(
                "%s: quotes join %d lines that each look like a row. If they are rows, "
                "save the file as TSV",
                where,
                len(taken),
            )
        yield number, cells
        number += len(taken)
        taken.clear()
