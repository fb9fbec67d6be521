"""Split lines into cells: TSV, CSV, and lines that are each one text.

The separator is detected from the first lines. In this file a "mark" is a separator that running
text may hold too (a comma, a semicolon or a bar), and the separator "" leaves each line whole.
"""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from comix_pl.formats.reading import SEPARATORS, Reading
from comix_pl.formats.records.documents import HEAD, LONGEST, Document
from comix_pl.formats.records.headers import HEADER_WITHIN, named_fields
from comix_pl.formats.records.tables import Row, Table, most, mostly_repeat
from comix_pl.formats.schema import Schema

log = logging.getLogger(__name__)

_SPACES = " "  # as a separator, any run of them
_MARKS = ",;|"
_SEPARATOR_NAMES = {separator: name for name, separator in SEPARATORS.items()}
_FEWEST_TO_REPEAT = 4  # cells; fewer cannot show that they are labels
_QUOTED = r'"(?:[^"]|"")*+"'
# One cell of a TSV file and what ends it. Group 1 is a quoted cell, and group 2 a bare one.
_TAB_CELL = re.compile(rf'(?:({_QUOTED})|([^"\t\n]*+))(?:[\t\n]|\Z)')
_HAS_DOUBLED_QUOTES = re.compile(r'"((?:[^"]*"")+[^"]*)"')


def read_delimited(document: Document, schema: Schema, reading: Reading) -> Table:
    """Read a file as rows of cells, with the user's separator or else the one that is detected."""
    if reading.separator:
        separator = SEPARATORS[reading.separator]
    else:
        separator = _detect_separator(document, schema, reading)
    rows = _split(document, document.lines(), separator, schema, warn=True)
    return Table(document.path, rows, plain=not separator and not _is_named_as_table(document))


def header_separator(document: Document, schema: Schema, reading: Reading) -> str | None:
    """The separator under which one of the first lines names the most fields, if it names enough.

    Two are enough, or one if the schema has no more.
    """
    lines = [line for line in document.head if line.strip(f" \t{_MARKS}")][:HEADER_WITHIN]

    def most_fields_named(separator: str) -> int:
        rows = ([cell.strip(' "') for cell in line.split(separator)] for line in lines)
        counts = [len(named_fields(row, schema, reading)) for row in rows if len(row) > 1]
        return max(counts, default=0)

    separators = ["\t", *_MARKS]
    if schema.by_token:
        separators.append(_SPACES)
    field_counts = {separator: most_fields_named(separator) for separator in separators}
    best = max(field_counts, key=field_counts.__getitem__)
    return best if field_counts[best] >= min(2, len(schema.positional)) else None


def _detect_separator(document: Document, schema: Schema, reading: Reading) -> str:
    """Find the separator by the first of these rules that applies.

    1. It is the separator that shows a header.
    2. It is the tab, if that cuts most lines into the same number of cells.
    3. It is the one mark that does so best. If that is in doubt, the user is asked.
    4. Nothing cuts the lines alike, so the file's name and the schema decide.
    """
    if separator := header_separator(document, schema, reading):
        return separator

    rows_by_separator = {}
    for separator in ("\t", *_MARKS):
        rows = _split(document, document.head, separator, schema)
        rows_by_separator[separator] = [row for row in rows if row.width]
    tab_rows = rows_by_separator["\t"]
    if _share_alike(tab_rows) > 0.5 and any(row.width > 1 for row in tab_rows):
        return "\t"

    if mark := _choose_mark(document, rows_by_separator, schema, reading):
        return mark

    if document.suffix == ".csv":
        return _ragged_csv_separator(rows_by_separator, schema, reading)
    has_whole_lines = _may_be_whole_lines(schema, reading) and not _is_named_as_table(document)
    return "" if has_whole_lines else "\t"


def _choose_mark(
    document: Document, rows_by_separator: dict[str, list[Row]], schema: Schema, reading: Reading
) -> str | None:
    """The mark that separates columns, or None if no mark does. In doubt, the user is asked."""
    shares = {mark: _share_alike(rows_by_separator[mark]) for mark in _MARKS}
    regular = [mark for mark in _MARKS if shares[mark] > 0.5]
    likely = [mark for mark in regular if not _is_punctuation(mark, document.head)]
    is_csv = document.suffix == ".csv"
    may_be_whole_lines = _may_be_whole_lines(schema, reading)

    if may_be_whole_lines and not is_csv:  # lines may well hold such marks, so ask for more signs
        for mark in regular:
            # Lines of running text may all begin with "Hi, ", but seldom with another mark.
            if mark in likely or mark != ",":
                _refuse_leading_labels(document, rows_by_separator[mark], mark, reading)
        likely = [mark for mark in likely if _is_table(rows_by_separator[mark], schema, reading)]

    # A mark that is spaced as punctuation counts only in a CSV file that has no better one.
    candidates = regular if is_csv and not likely else likely
    if not candidates:
        return None
    best_share = max(shares[mark] for mark in candidates)
    best = [mark for mark in candidates if shares[mark] == best_share]
    if len(best) == 1 and (likely or not may_be_whole_lines):
        return best[0]

    names = [_SEPARATOR_NAMES[mark] for mark in best]
    if schema.takes_lines:
        names.append("none")
    whole_lines = Table(document.path, (Row("", [line]) for line in document.head))
    whole_lines.ask(
        f"{' and '.join(map(repr, best))} could separate columns or be part of the text",
        f"Give {' or '.join(f'--separator {name}' for name in names)}",
        reading,
    )


def _ragged_csv_separator(
    rows_by_separator: dict[str, list[Row]], schema: Schema, reading: Reading
) -> str:
    """The separator of a CSV file whose lines nothing cuts alike."""
    if not schema.takes_lines:  # it must be a table, so take the separator that comes nearest
        shares = {separator: _share_alike(rows) for separator, rows in rows_by_separator.items()}
        return max(shares, key=shares.__getitem__)
    for separator, rows in rows_by_separator.items():  # only a header can show that it is a table
        if rows and rows[0].width > 1 and named_fields(rows[0].texts, schema, reading):
            return separator
    return ""


def _is_named_as_table(document: Document) -> bool:
    return document.suffix in (".csv", ".tsv")


def _may_be_whole_lines(schema: Schema, reading: Reading) -> bool:
    return schema.takes_lines and not reading.columns


def _share_alike(rows: list[Row]) -> float:
    """The share of rows that have the commonest number of cells above one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _is_punctuation(mark: str, lines: list[str]) -> bool:
    """Whether a space always follows the mark in most lines, as it seldom does between columns."""
    unquoted = [re.sub(_QUOTED, '""', line) for line in lines if mark in line]
    return most(line.count(mark) == line.count(f"{mark} ") for line in unquoted)


def _is_table(rows: list[Row], schema: Schema, reading: Reading) -> bool:
    """Whether lines that all have a mark also have a header, or end in labels that repeat."""
    has_header = len(rows) > 1 and bool(named_fields(rows[0].texts, schema, reading))
    return has_header or _repeat_as_labels([row.cells[-1] for row in rows])


def _refuse_leading_labels(
    document: Document, rows: list[Row], mark: str, reading: Reading
) -> None:
    """Stop if a short label that repeats, or a number, stands before each line's text."""
    pairs = [row.texts[:2] for row in rows if row.width > 1]
    prefixes = [prefix for prefix, _ in pairs]
    if len(pairs) < 2 or any(prefix.count(" ") > 1 for prefix in prefixes):
        return
    if all(rest[:1].isdigit() for _, rest in pairs):  # as in "1,500 ka bill"
        return
    have_no_letters = not any(map(str.isalpha, "".join(prefixes)))
    if _repeat_as_labels(prefixes) or have_no_letters:
        Table(document.path, iter(rows)).ask(
            f"each line seems to have a label or a number before {mark!r}",
            f"Give --separator {_SEPARATOR_NAMES[mark]} --columns 2 to read the text after it, "
            "or --separator none to read whole lines",
            reading,
        )


def _repeat_as_labels(cells: list[str]) -> bool:
    return len(cells) >= _FEWEST_TO_REPEAT and mostly_repeat(cells)


def _split(
    document: Document, lines: Iterable[str], separator: str, schema: Schema, warn: bool = False
) -> Iterator[Row]:
    """Split some or all of a document's lines into rows. `warn` is as for `_split_quoted`."""
    rows: Iterable[list[str]]
    if separator == _SPACES:
        rows = (line.split() for line in lines)
    elif not separator and document.suffix != ".csv":
        rows = ([line] for line in lines)
    elif separator == "\t" and not _tabs_are_quoted(document.head):
        rows = map(_split_at_tabs, lines)
    else:
        unpad = not any(field.verbatim for field in schema.fields.values())
        return _split_quoted(document.path, iter(lines), separator, unpad=unpad, warn=warn)
    return (Row(f"{document.path}:{number}", cells) for number, cells in enumerate(rows, 1))


def _tabs_are_quoted(head: list[str]) -> bool:
    """Whether a spreadsheet wrote a TSV file's quotes, which otherwise are part of the text.

    A spreadsheet never leaves a quote bare, and it quotes every text or only those that need it.
    """
    text = "\n".join(head)
    quoted_cells = []
    has_bare_text = False
    position = 0
    while position < len(text):
        cell = _TAB_CELL.match(text, position)
        if not cell:
            # A quote is bare, unless it opens a last cell that goes on below the first lines.
            is_cut_off = len(head) == HEAD and text[position] == '"' and "\t" not in text[position:]
            if not is_cut_off:
                return False
            break
        quoted, bare = cell.groups()
        if quoted:
            quoted_cells.append(quoted[1:-1])
        elif any(map(str.isalpha, bare)):
            has_bare_text = True
        position = cell.end()

    if not quoted_cells:
        return False
    if not has_bare_text:
        return True
    all_need_quotes = all(re.search('[",;\t\n]', cell) for cell in quoted_cells)
    swallows_rows = any("\n" in cell and "\t" in cell for cell in quoted_cells)
    return all_need_quotes and not swallows_rows


def _split_at_tabs(line: str) -> list[str]:
    """Split a line at tabs. Quotes are text, unless a cell is quoted and has doubled ones in it."""
    cells = line.split("\t") if line else []
    if '""' not in line:
        return cells
    matches = ((cell, _HAS_DOUBLED_QUOTES.fullmatch(cell)) for cell in cells)
    return [match[1].replace('""', '"') if match else cell for cell, match in matches]


def _split_quoted(
    path: Path, lines: Iterator[str], separator: str, unpad: bool, warn: bool
) -> Iterator[Row]:
    """Split lines with CSV's usual quoting. A line whose quoting is wrong is split as it stands.

    Args:
        unpad: Whether to drop the spaces at the start of a cell.
        warn: Whether to warn when quotes join lines that each look like a row.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    delimiter = separator or "\0"
    row_lines: list[str] = []  # the lines of the row being read
    to_reread: list[str] = []  # the lines that a stray quote swallowed, last first

    def feed_lines() -> Iterator[str]:
        while True:
            line = to_reread.pop() if to_reread else next(lines, None)
            if line is None:
                return
            row_lines.append(line)
            yield f"{line}\n"

    line_number = 1
    while True:
        where = f"{path}:{line_number}"
        reader = csv.reader(feed_lines(), delimiter=delimiter, skipinitialspace=unpad, strict=True)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = row_lines[0].split(delimiter)
            to_reread += reversed(row_lines[1:])
            del row_lines[1:]
        may_join_rows = len(row_lines) > 1 and len(cells) > 1
        if warn and may_join_rows and _look_like_rows(row_lines, delimiter, len(cells)):
            message = "%s: quotes join %d lines that each look like a row; if they are, use TSV"
            log.warning(message, where, len(row_lines))
        yield Row(where, cells)
        line_number += len(row_lines)
        row_lines.clear()


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line has `width` cells, none of which is empty or begins with a space."""
    rows = (line.split(separator) for line in lines)
    return all(len(row) == width and all(cell[:1].strip() for cell in row) for row in rows)
