"""Find which column holds each field: by name, or by a shape that allows one reading."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, dropwhile, islice
from statistics import fmean
from typing import NoReturn

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.headers import find_header
from comix_pl.formats.records.tables import Fault, NamedCells, Record, Row, Table, Unlabelled
from comix_pl.formats.schema import Schema, name_key

WHOLE_ROW = "*"  # in prediction, the key of a record's every column, by name
_ENOUGH_TO_REPEAT = 20  # rows, among which some label must come twice


@dataclass
class Selection:
    """A table's rows by field. `records` can be gone through once.

    Attributes:
        columns: By field, its column's name; or its number, if the user gave that.
        first: The values of the first rows, by field.
        names: Of all the columns, no two alike.
    """

    table: Table
    columns: dict[str, str]
    first: dict[str, list[object]]
    records: Iterator[Record]
    names: Sequence[str] = ()


def select(table: Table, schema: Schema, reading: Reading) -> Selection:
    header = None if table.names is not None else find_header(table, schema, reading)
    body = table.head[table.head.index(header) + 1 :] if header else table.head
    names = header.texts if header else table.names
    if not table.head:
        if not schema.predicting:
            raise ComixError(f"{table.path}: the file is empty")
        return Selection(table, {}, {}, (Record(row.where, {}) for row in _rows(table, None)))

    layout = _Layout(table, schema, reading, body)
    given = {}
    if reading.columns and not table.arranged:
        given = schema.assign(reading.columns, reading.flags)
    if names is not None:
        places, width = layout.by_name(names, given), max(len(names), 1)
        columns = {name: names[column] or str(column + 1) for name, column in places.items()}
    else:
        places, width = layout.by_position(given)
        columns = given
    if table.arranged:
        columns = {}
    first = {
        name: [row.cells[column] for row in body if column < len(row.cells)]
        for name, column in places.items()
    }
    fields, distinct = {column: name for name, column in places.items()}, list[str]()
    for column, name in enumerate(names or [""] * width):
        distinct.append(unused_name(name or fields.get(column, f"column {column + 1}"), distinct))
    records = _records(table, header, body, places, width, distinct if schema.predicting else [])
    return Selection(table, columns | table.chosen, first, records, distinct)


def unused_name(name: str, taken: Container[str]) -> str:
    return next(own for n in count(1) if (own := f"{name}_{n}" if n > 1 else name) not in taken)


def _by_name(cells: list[object], names: Sequence[str]) -> Mapping[str, object]:
    if isinstance(cells, NamedCells):
        return cells.values
    further = enumerate(cells[len(names) :], len(names) + 1)
    return dict(zip(names, cells, strict=False)) | {f"column {n}": own for n, own in further if own}


@dataclass
class _Layout:
    """`body` has the first rows of data."""

    table: Table
    schema: Schema
    reading: Reading
    body: list[Row]

    def by_name(self, header: list[str], given: Mapping[str, str]) -> dict[str, int]:
        places = self._given(header, given)
        keys = list(map(name_key, header))
        for name, column in ({} if given else self.reading.remembered).items():
            if name in self.schema.fields and keys.count(name_key(column)) == 1:
                places[name] = keys.index(name_key(column))
        sure = set(places)
        for name in (name for name in self.schema.fields if name not in sure):
            found = self.schema.candidates(name, header, places.values())
            if len(found) > 1 and name in self.schema.required:
                listed = " and ".join(f"{header[column]!r} ({column + 1})" for column in found)
                self._ask(f"the columns {listed} could each be the {name}")
            if len(found) == 1:
                places[name] = found[0]

        is_in_order = sum(map(bool, header)) <= len(self.schema.positional)
        if not places and self.reading.header and is_in_order:
            return self._in_order(header)
        if missing := [name for name in self.schema.required if name not in places]:
            field = self.schema.fields[missing[0]]
            known = ", ".join(f"{field.names} {field.general}".split())
            self._ask(f"no column has a name for the {missing[0]} ({known})", missing)
        for name in self.schema.required:
            general = map(name_key, self.schema.fields[name].general.split())
            if name not in sure or (not given and keys[places[name]] in general):
                self._check_general_name(name, header, places)
        return {name: places[name] for name in self.schema.fields if name in places}

    def _in_order(self, header: list[str]) -> dict[str, int]:
        """Columns of unknown names, unless a word in one, such as English, says otherwise."""
        places = self.by_position({})[0]
        for name, column in places.items():
            words = re.split(r"[\W_]+", header[column].casefold())
            for other in places.keys() - {name}:
                if set(words) & set(self.schema.fields[other].names.split()):
                    self._ask(f"{header[column]!r} stands where the {name} should")
        return places

    def _given(self, header: list[str], given: Mapping[str, str]) -> dict[str, int]:
        places = {}
        for name, column in given.items():
            found = [n for n, cell in enumerate(header) if name_key(cell) == name_key(column)]
            if column.isdecimal() and 0 < int(column) <= len(header):
                found = [int(column) - 1]
            if len(found) == 1:
                places[name] = found[0]
            elif found:
                self._ask(f"{len(found)} columns are called {column!r}, so give a number")
            elif name in self.schema.required:
                self._ask(f"there is no column {column!r} for the {name}", [name])
        if len(set(places.values())) < len(places):
            self._ask("one column is given for two fields")
        return places

    def _check_general_name(self, name: str, header: list[str], places: dict[str, int]) -> None:
        """`source` may say where a text came from, and `comment` may be a note on it."""
        field, column = self.schema.fields[name], places[name]
        key = name_key(header[column])
        if field.holds != "text" or key in map(name_key, field.names.split()):
            return
        if (
            key in map(name_key, f"{field.general} {field.compounds}".split())
            and self._words(column) >= 2
        ):
            return
        if self.table.arranged:
            return
        for other in range(len(header)):
            if other not in places.values() and self._words(other) >= 3:
                self._ask(f"{header[column]!r} and {header[other]!r} could each be the {name}")

    def by_position(self, given: Mapping[str, str]) -> tuple[dict[str, int], int]:
        """Each field's column, and how many columns a row may have."""
        order, required = self.schema.positional, self.schema.required
        widths = Counter(row.width for row in self.body)
        width = max(widths, key=lambda w: (widths[w], w == len(order)), default=len(required))
        if self.table.plain and self.body:  # lines, or a file for each column
            width = len(self.body[0].cells)
        elif width < len(order):  # many rows may lack their last value
            width = max((w for w in widths if w <= len(order)), default=width)
        if given:
            if not all(column.isdecimal() for column in given.values()):
                self._ask(f"there is no header with the columns {', '.join(given.values())}")
            width = max([width, *(w for w in widths if w <= max(map(int, given.values())))])
            return self._given([""] * width, given), width

        numbers = {n: c for n, c in self.reading.remembered.items() if n in self.schema.fields}
        if numbers and all(c.isdecimal() and 0 < int(c) <= width for c in numbers.values()):
            places = {name: int(column) - 1 for name, column in numbers.items()}
            if not self._misfit(places):
                return places, width
        start = min((n for n in range(width) if self.table.plain or self._column(n)), default=0)
        found = width - start
        names = required if found == len(required) else order[:found]
        if found > len(order) or not set(required) <= set(names):
            cause = f"expected {len(required)} columns ({', '.join(required)}), but found {found}"
            self._ask(f"without a header, {cause}", [n for n in required if n not in names])
        places = {name: start + number for number, name in enumerate(names)}
        if not self.table.plain and (misfit := self._misfit(places)):
            self._ask(misfit)
        return places, max(width, start + len(order)) if found > 1 else width

    def _misfit(self, places: Mapping[str, int]) -> str | None:
        """Why the columns' values do not look like their fields', if they do not."""
        holding = {
            kind: [places[n] for n in places if self.schema.fields[n].holds == kind]
            for kind in ("text", "label")
        }
        if len(places) < 2 or not holding["text"]:
            return None
        for column in holding["text"]:
            values = self._column(column)
            if len(values) > 1 and all(value.lstrip("+-").isdecimal() for value in values):
                return f"column {column + 1} holds numbers, where text was expected"
        distinct_texts = max(len(set(self._column(column))) for column in holding["text"])
        texts_repeat = 2 * distinct_texts <= len(self._column(holding["text"][0]))
        for column in holding["label"]:
            labels = self._column(column)
            distinct = len({label.casefold() for label in labels})
            is_short = self._words(column) <= min(2, max(1, *map(self._words, holding["text"])))
            never_repeats = distinct == len(labels) >= _ENOUGH_TO_REPEAT
            repeats = 2 * distinct <= len(labels)
            is_swapped = texts_repeat and distinct > distinct_texts
            if is_swapped or never_repeats or not (is_short or repeats):
                return f"column {column + 1} does not look like labels"
        return None

    def _column(self, column: int) -> list[str]:
        cells = (row.cells[column] for row in self.body if column < len(row.cells))
        return [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]

    def _words(self, column: int) -> float:
        """The mean number of words in a cell."""
        cells = (cell.split() for cell in self._column(column) or [""])
        return fmean(sum(any(map(str.isalpha, word)) for word in cell) for cell in cells)

    def _ask(self, cause: str, missing: Sequence[str] = ()) -> NoReturn:
        only_targets = missing and not set(missing) & set(self.schema.inputs)
        fields = ",".join(self.schema.required).upper()
        advice = f"Give the columns' names or numbers with --columns {fields}"
        if self.table.names is None and self.reading.header is None:
            advice += "; --header or --no-header says what the first row is"
        self.table.ask(cause, advice, self.reading, Unlabelled if only_targets else ComixError)


def _rows(table: Table, header: Row | None) -> Iterator[Row]:
    """Those below the header. Empty lines at the end of a table are no rows."""
    rows = table.rows
    if header:
        rows = islice(dropwhile(lambda row: row is not header, rows), 1, None)
    empty: list[Row] = []
    for row in rows:
        if not (row.cells or table.plain):
            empty.append(row)
        else:
            yield from empty
            yield row
            empty.clear()


def _records(
    table: Table,
    header: Row | None,
    body: list[Row],
    places: dict[str, int],
    width: int,
    names: Sequence[str],
) -> Iterator[Record]:
    """With `names`, a record has its whole row too."""
    if header:
        width = max(header.width, *(column + 1 for column in places.values()))
    counts = Counter(len(row.cells) for row in body)
    most_cells = max(width, max(counts, key=counts.__getitem__, default=0))
    last_is_read = width - 1 in places.values()
    heading = {name: header.texts[n].casefold() for name, n in places.items()} if header else {}
    for row in _rows(table, header):
        where, cells = row
        values = {name: cells[n] if n < len(cells) else "" for name, n in places.items()}
        filled = row.width
        # One cell too many pushes the rest to the right, which an empty last column would hide.
        if filled > width or (len(cells) > most_cells and filled == width and not last_is_read):
            cause = "a text with a separator in it needs quotes"
            fault = Fault(f"expected {width} columns, found {len(cells)}; {cause}")
            values = dict.fromkeys(values, fault)
        elif len(heading) > 1 and all(str(values[n]).casefold() == heading[n] for n in heading):
            values = dict.fromkeys(values, Fault("the header is repeated"))
        values |= {WHOLE_ROW: _by_name(cells, names)} if names else {}
        yield Record(where, values if filled or (table.plain and any(cells)) else {})
