"""Split lines into cells: TSV, CSV, and lines that are each one text."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from comix_pl.formats.reading import SEPARATORS, Reading
from comix_pl.formats.records.documents import HEAD, LONGEST, Document
from comix_pl.formats.records.headers import HEADER_WITHIN, named_fields
from comix_pl.formats.records.tables import Row, Table
from comix_pl.formats.schema import Schema

log = logging.getLogger(__name__)

SPACES = " "  # as a separator, any run of them
_MARKS = ",;|"
_QUOTED = r'"(?:[^"]|"")*+"'
_TAB_CELL = re.compile(rf'(?:({_QUOTED})|([^"\t\n]*+))(?:[\t\n]|\Z)')
_DOUBLED = re.compile(r'"((?:[^"]*"")+[^"]*)"')


def read_delimited(document: Document, schema: Schema, reading: Reading) -> Table:
    plain = document.suffix not in (".csv", ".tsv")
    if reading.separator:
        separator = SEPARATORS[reading.separator]
    else:
        separator = _separator(document, schema, reading, plain)
    rows = _split(document, document.lines(), separator, schema, warn=True)
    return Table(document.path, rows, plain=plain and not separator)


def header_separator(document: Document, schema: Schema, reading: Reading) -> str | None:
    """The separator under which one of the first lines names the most columns, if any does."""
    lines = [line for line in document.head if line.strip(f" \t{_MARKS}")][:HEADER_WITHIN]
    counts = {}
    for separator in f"\t{_MARKS}" + SPACES * schema.by_token:
        rows = ([cell.strip(' "') for cell in line.split(separator)] for line in lines)
        counts[separator] = max(
            (len(named_fields(row, schema, reading)) for row in rows if len(row) > 1), default=0
        )
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= min(2, len(schema.positional)) else None


def _separator(document: Document, schema: Schema, reading: Reading, plain: bool) -> str:
    """The one that shows a header; or else the one mark that cuts most lines alike."""
    if separator := header_separator(document, schema, reading):
        return separator
    splits = {
        mark: [row for row in _split(document, document.head, mark, schema) if row.width]
        for mark in f"\t{_MARKS}"
    }
    shares = {mark: _share_alike(rows) for mark, rows in splits.items()}
    if shares["\t"] > 0.5 and any(row.width > 1 for row in splits["\t"]):
        return "\t"
    marks = [mark for mark in _MARKS if shares[mark] > 0.5]
    unspaced = [mark for mark in marks if not _is_punctuation(mark, document.head)]
    if document.suffix != ".csv":
        if schema.takes_lines and not reading.columns:  # lines may well hold such marks
            # Lines of running text may all begin with "Hi, ", but seldom with another mark.
            for mark in (mark for mark in marks if mark in unspaced or mark != ","):
                _refuse_leading_labels(document, splits[mark], mark, reading)
            unspaced = [m for m in unspaced if _is_table(splits[m], schema, reading)]
        marks = unspaced
    best = max((shares[mark] for mark in unspaced or marks), default=0)
    marks = [mark for mark in unspaced or marks if shares[mark] == best]
    if len(marks) == 1 and (unspaced or reading.columns or not schema.takes_lines):
        return marks[0]
    if marks:
        names = [name for name, mark in SEPARATORS.items() if mark in marks]
        names += ["none"] * schema.takes_lines
        lines = (Row("", [line]) for line in document.head)
        Table(document.path, lines).ask(
            f"{' and '.join(map(repr, marks))} could separate columns or be part of the text",
            f"Give {' or '.join(f'--separator {name}' for name in names)}",
            reading,
        )
    if document.suffix == ".csv":
        if schema.takes_lines:  # its rows are ragged, so only a header can show that it is a table
            firsts = {mark: rows[0] for mark, rows in splits.items() if rows and rows[0].width > 1}
            return next((m for m in firsts if named_fields(firsts[m].texts, schema, reading)), "")
        return max(splits, key=lambda mark: shares[mark])
    return "" if plain and schema.takes_lines and not reading.columns else "\t"


def _share_alike(rows: list[Row]) -> float:
    """The share of rows that have the commonest number of cells above one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _is_punctuation(mark: str, lines: list[str]) -> bool:
    """In running text a space follows a comma. Between columns it seldom does."""
    lines = [re.sub(_QUOTED, '""', line) for line in lines if mark in line]
    return 2 * sum(line.count(mark) == line.count(f"{mark} ") for line in lines) > len(lines)


def _is_table(rows: list[Row], schema: Schema, reading: Reading) -> bool:
    """Whether lines that all have a mark also have a header, or labels that repeat."""
    last = [row.cells[-1] for row in rows]
    has_header = len(rows) > 1 and named_fields(rows[0].texts, schema, reading)
    return bool(has_header) or _repeat(last)


def _refuse_leading_labels(
    document: Document, rows: list[Row], mark: str, reading: Reading
) -> None:
    """Ask if a short label that repeats, or a number, stands before each line's text."""
    pairs = [row.texts[:2] for row in rows if row.width > 1]
    firsts = [first for first, _ in pairs]
    if len(pairs) < 2 or any(first.count(" ") > 1 for first in firsts):
        return
    if all(rest[:1].isdigit() for _, rest in pairs):  # as in "1,500 ka bill"
        return
    if _repeat(firsts) or not any(map(str.isalpha, "".join(firsts))):
        name = next(name for name, separator in SEPARATORS.items() if separator == mark)
        Table(document.path, iter(rows)).ask(
            f"each line seems to have a label or a number before {mark!r}",
            f"Give --separator {name} --columns 2 to read the text after it, or --separator none "
            "to read whole lines",
            reading,
        )


def _repeat(cells: list[str]) -> bool:
    return len(cells) >= 4 and 2 * len(set(cells)) <= len(cells)


def _split(
    document: Document, lines: Iterable[str], separator: str, schema: Schema, warn: bool = False
) -> Iterator[Row]:
    path = document.path
    if separator == SPACES:
        cells: Iterable[list[str]] = (line.split() for line in lines)
    elif not separator and document.suffix != ".csv":
        cells = ([line] for line in lines)
    elif separator == "\t" and not _tabs_are_quoted(document.head):
        cells = map(_split_at_tabs, lines)
    else:
        unpad = not any(field.verbatim for field in schema.fields.values())
        return _split_quoted(path, iter(lines), separator, unpad, warn)
    return (Row(f"{path}:{number}", row) for number, row in enumerate(cells, 1))


def _tabs_are_quoted(head: list[str]) -> bool:
    """Whether a spreadsheet wrote a TSV file's quotes, which otherwise are part of the text.

    It never leaves a quote bare, and it quotes every text or else only those that need it.
    """
    text, place, quoted, bare = "\n".join(head), 0, [], False
    while place < len(text):
        if not (cell := _TAB_CELL.match(text, place)):
            cut_off = len(head) == HEAD and text[place] == '"' and "\t" not in text[place:]
            if not cut_off:
                return False
            break
        quoted += [cell[1][1:-1]] if cell[1] else []
        bare |= any(map(str.isalpha, cell[2] or ""))
        place = cell.end()
    swallows_rows = any("\n" in cell and "\t" in cell for cell in quoted)
    needed = all(re.search('[",;\t\n]', cell) for cell in quoted)
    return bool(quoted) and (not bare or (needed and not swallows_rows))


def _split_at_tabs(line: str) -> list[str]:
    """Quotes are text, unless a cell is quoted and has doubled quotes inside."""
    cells = line.split("\t") if line else []
    if '""' not in line:
        return cells
    matches = ((cell, _DOUBLED.fullmatch(cell)) for cell in cells)
    return [match[1].replace('""', '"') if match else cell for cell, match in matches]


def _split_quoted(
    path: Path, fresh: Iterator[str], separator: str, unpad: bool, warn: bool
) -> Iterator[Row]:
    """With the usual quoting. A line whose quoting is wrong is split as it stands."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    delimiter, number = separator or "\0", 1
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # those that a stray quote swallowed, last first

    def lines() -> Iterator[str]:
        while (line := again.pop() if again else next(fresh, None)) is not None:
            taken.append(line)
            yield f"{line}\n"

    while True:
        where = f"{path}:{number}"
        try:
            cells = next(
                csv.reader(lines(), delimiter=delimiter, skipinitialspace=unpad, strict=True)
            )
        except StopIteration:
            return
        except csv.Error:
            cells = taken[0].split(delimiter)
            again += reversed(taken[1:])
            del taken[1:]
        if warn and len(taken) > 1 < len(cells) and _look_like_rows(taken, delimiter, len(cells)):
            message = "%s: quotes join %d lines that each look like a row; if they are, use TSV"
            log.warning(message, where, len(taken))
        yield Row(where, cells)
        number += len(taken)
        taken.clear()


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    rows = (line.split(separator) for line in lines)
    return all(len(row) == width and all(cell[:1].strip() for cell in row) for row in rows)
