"""Find which column holds each field: by name, or by a shape that allows one reading.

A column is a number from 0, and `places` maps the names of fields to their columns. `requested`
maps them to what the user gave in `--columns`: names, or numbers from 1.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NoReturn

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.headers import find_header
from comix_pl.formats.records.tables import (
    Fault,
    NamedCells,
    Record,
    Row,
    Table,
    Unlabelled,
    mostly_repeat,
)
from comix_pl.formats.schema import Schema, name_key, name_keys

WHOLE_ROW = "*"  # in prediction, the key of a record's every column, by name
_ENOUGH_TO_REPEAT = 20  # rows, among which some label must come twice
# Mean numbers of words in a column's cells.
_MOST_LABEL_WORDS = 2  # with more, the cells are labels only if they repeat
_FEWEST_TEXT_WORDS = 2  # with as many, a column of a general name is taken for the text
_FEWEST_RIVAL_WORDS = 3  # with as many, a column that is not read may be the text


@dataclass
class Selection:
    """A table whose fields have been found.

    Attributes:
        columns: By field, its column's name; or its number, if the user gave that.
        first: The values of the first rows, by field.
        records: A record for each row below the header. They can be gone through once.
        names: The names of all the columns, no two alike.
        places: By field, its column.
    """

    table: Table
    columns: dict[str, str]
    first: dict[str, list[object]]
    records: Iterator[Record]
    names: Sequence[str] = ()
    places: Mapping[str, int] = dataclasses.field(default_factory=dict)


def select(table: Table, schema: Schema, reading: Reading) -> Selection:
    """Find a table's header and the column of each field, or stop and ask the user for them."""
    if not table.head:
        if not schema.predicting:
            raise ComixError(f"{table.path}: the file is empty")
        blanks = (Record(row.where, {}) for row in _data_rows(table, header=None))
        return Selection(table, columns={}, first={}, records=blanks)
    header = find_header(table, schema, reading) if table.names is None else None
    body = table.head_below(header) if header else table.head
    names = header.texts if header else table.names

    requested = {}
    if reading.columns and not table.arranged:
        requested = schema.assign(reading.columns, reading.flags)
    layout = _Layout(table, schema, reading, body)
    if names is None:
        places, width = layout.by_position(requested)
        columns = requested
    else:
        places = layout.by_name(names, requested)
        width = max(len(names), 1)
        columns = {field: names[column] or str(column + 1) for field, column in places.items()}
    if table.arranged:  # these columns are the reader's, and not the file's
        columns = {}

    first = {
        field: [row.cells[column] for row in body if column < len(row.cells)]
        for field, column in places.items()
    }
    distinct_names = _distinct_names(names or [""] * width, places)
    whole_row_names = distinct_names if schema.predicting else []
    records = _records(table, header, body, places, width=width, names=whole_row_names)
    return Selection(table, columns | table.chosen, first, records, distinct_names, places)


def unused_name(name: str, taken: Container[str]) -> str:
    """The first of `name`, `name_2`, `name_3` and so on that is not taken."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


@dataclass
class _Layout:
    """The rules that give each field a column: `by_name` with a header, and `by_position` without.

    Attributes:
        body: The first rows of data, against which a choice is checked.
    """

    table: Table
    schema: Schema
    reading: Reading
    body: list[Row]

    def by_name(self, header: list[str], requested: Mapping[str, str]) -> dict[str, int]:
        """Find each field's column in a table that has a header.

        The columns that the user gave, or else that a model remembers, come first. The other
        fields go by the schema's names. If no name is known, `--header` reads columns in order.
        """
        if requested:
            places = self._requested_places(header, requested)
        else:
            places = self._remembered_places(header)
        preset_fields = set(places)
        for field in self.schema.fields:
            if field in preset_fields:
                continue
            columns = self.schema.candidates(field, header, taken=places.values())
            if len(columns) == 1:
                places[field] = columns[0]
            elif columns and field in self.schema.required:
                listed = " and ".join(f"{header[column]!r} ({column + 1})" for column in columns)
                self._ask(f"the columns {listed} could each be the {field}")

        has_no_spare_columns = sum(map(bool, header)) <= len(self.schema.positional)
        if not places and self.reading.header and has_no_spare_columns:
            return self._in_order(header)
        if missing := [field for field in self.schema.required if field not in places]:
            lacking = self.schema.fields[missing[0]]
            known_names = ", ".join(f"{lacking.names} {lacking.general}".split())
            self._ask(f"no column has a name for the {missing[0]} ({known_names})", missing)

        # The user's choice is trusted. So is a model's, unless the name is a general one.
        for field in self.schema.required:
            general_keys = name_keys(self.schema.fields[field].general)
            has_general_name = name_key(header[places[field]]) in general_keys
            if field not in preset_fields or (not requested and has_general_name):
                self._refuse_rival_text(field, header, places)
        return {field: places[field] for field in self.schema.fields if field in places}

    def by_position(self, requested: Mapping[str, str]) -> tuple[dict[str, int], int]:
        """Find each field's column in a table without a header, and how many a row may have.

        The numbers that the user gave come first, and then those that a model remembers, if they
        fit. Otherwise the table must have just the schema's fields, in their order.
        """
        width = self._usual_width()
        if requested:
            if not all(column.isdecimal() for column in requested.values()):
                self._ask(f"there is no header with the columns {', '.join(requested.values())}")
            last_requested = max(map(int, requested.values()))
            width = max([width, *(row.width for row in self.body if row.width <= last_requested)])
            return self._requested_places([""] * width, requested), width

        remembered = self._remembered_columns()
        numbers = remembered.values()
        if numbers and all(_is_column_number(number, width) for number in numbers):
            places = {field: int(number) - 1 for field, number in remembered.items()}
            if not self._misfit(places):
                return places, width

        order = self.schema.positional
        required = self.schema.required
        start = 0
        if not self.table.plain:  # empty columns on the left are passed over
            start = next((column for column in range(width) if self._texts(column)), 0)
        count = width - start
        fields = required if count == len(required) else order[:count]
        missing = [field for field in required if field not in fields]
        if missing or count > len(order):
            cause = f"expected {len(required)} columns ({', '.join(required)}), but found {count}"
            self._ask(f"without a header, {cause}", missing)
        places = {field: column for column, field in enumerate(fields, start)}
        misfit = None if self.table.plain else self._misfit(places)
        if misfit:
            self._ask(misfit)
        if count > 1:  # a later row may have optional fields that the first rows lack
            width = max(width, start + len(order))
        return places, width

    def _requested_places(self, header: list[str], requested: Mapping[str, str]) -> dict[str, int]:
        """The columns that `--columns` gives, by number or by name."""
        places = {}
        for field, name in requested.items():
            if _is_column_number(name, len(header)):
                columns = [int(name) - 1]
            else:
                columns = _columns_called(name, header)
            if len(columns) == 1:
                places[field] = columns[0]
            elif columns:
                self._ask(f"{len(columns)} columns are called {name!r}, so give a number")
            elif field in self.schema.required:
                self._ask(f"there is no column {name!r} for the {field}", [field])
        if len(set(places.values())) < len(places):
            self._ask("one column is given for two fields")
        return places

    def _remembered_columns(self) -> dict[str, str]:
        """By field, the name or number of the column that a model was trained on."""
        remembered = self.reading.remembered
        return {field: name for field, name in remembered.items() if field in self.schema.fields}

    def _remembered_places(self, header: list[str]) -> dict[str, int]:
        """The columns whose names a model remembers, where the header has such a name just once."""
        places = {}
        for field, name in self._remembered_columns().items():
            columns = _columns_called(name, header)
            if len(columns) == 1:
                places[field] = columns[0]
        return places

    def _in_order(self, header: list[str]) -> dict[str, int]:
        """Take columns of unknown names in order, unless a word such as English says otherwise."""
        places, _ = self.by_position(requested={})
        for field, column in places.items():
            if column >= len(header):
                self._ask("the rows have more cells than the header")
            words = set(re.split(r"[\W_]+", header[column].casefold()))
            for other_field in places.keys() - {field}:
                if words & set(self.schema.fields[other_field].names.split()):
                    self._ask(f"{header[column]!r} stands where the {field} should")
        return places

    def _refuse_rival_text(self, name: str, header: list[str], places: dict[str, int]) -> None:
        """Stop if a text's column is in doubt, and a column that is not read holds sentences.

        `source` may say where a text came from, and `comment` may be a note on it. So a general
        name is trusted only above running text, and a name borrowed from another task never is.
        """
        field = self.schema.fields[name]
        column = places[name]
        key = name_key(header[column])
        if self.table.arranged or field.holds != "text" or key in name_keys(field.names):
            return
        is_general = key in name_keys(field.general) or key in name_keys(field.compounds)
        if is_general and self._mean_words(column) >= _FEWEST_TEXT_WORDS:
            return
        for rival in range(len(header)):
            if rival not in places.values() and self._mean_words(rival) >= _FEWEST_RIVAL_WORDS:
                self._ask(f"{header[column]!r} and {header[rival]!r} could each be the {name}")

    def _usual_width(self) -> int:
        """How many columns a table without a header has, going by its first rows."""
        if not self.body:
            return len(self.schema.required)
        if self.table.plain:  # lines, or a file for each column
            return len(self.body[0].cells)
        field_count = len(self.schema.positional)
        counts = Counter(row.width for row in self.body)
        commonest = max(counts, key=lambda width: (counts[width], width == field_count))
        if commonest < field_count:  # many rows may lack their last value
            return max(width for width in counts if width <= field_count)
        return commonest

    def _misfit(self, places: Mapping[str, int]) -> str | None:
        """Why the columns' values do not look like their fields', or None if they do."""
        fields = self.schema.fields
        text_columns = [places[name] for name in places if fields[name].holds == "text"]
        label_columns = [places[name] for name in places if fields[name].holds == "label"]
        if len(places) < 2 or not text_columns:
            return None
        for column in text_columns:
            texts = self._texts(column)
            if len(texts) > 1 and all(text.lstrip("+-").isdecimal() for text in texts):
                return f"column {column + 1} holds numbers, where text was expected"
        for column in label_columns:
            if not self._looks_like_labels(column, text_columns):
                return f"column {column + 1} does not look like labels"
        return None

    def _looks_like_labels(self, column: int, text_columns: list[int]) -> bool:
        """Whether a column's cells are short or repeat, and are not swapped with the texts."""
        labels = [label.casefold() for label in self._texts(column)]
        distinct_labels = len(set(labels))
        distinct_texts = max(len(set(self._texts(other))) for other in text_columns)
        texts_repeat = 2 * distinct_texts <= len(self._texts(text_columns[0]))
        are_swapped = texts_repeat and distinct_labels > distinct_texts
        never_repeat = len(labels) >= _ENOUGH_TO_REPEAT and distinct_labels == len(labels)
        if are_swapped or never_repeat:
            return False
        text_words = max(1, *map(self._mean_words, text_columns))
        are_short = self._mean_words(column) <= min(_MOST_LABEL_WORDS, text_words)
        return are_short or mostly_repeat(labels)

    def _texts(self, column: int) -> list[str]:
        """The texts in a column's first rows, without the blank ones."""
        cells = (row.cell(column) for row in self.body)
        return [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]

    def _mean_words(self, column: int) -> float:
        """The mean number of words in a column's texts. A word has a letter in it."""
        texts = self._texts(column)
        return fmean(map(_count_words, texts)) if texts else 0.0

    def _ask(self, cause: str, missing: Sequence[str] = ()) -> NoReturn:
        """Stop, and ask for `--columns`. The error is `Unlabelled` if only targets are missing."""
        lacks_only_targets = missing and set(missing).isdisjoint(self.schema.inputs)
        fields = ",".join(self.schema.required).upper()
        advice = f"Give the columns' names or numbers with --columns {fields}"
        if self.table.names is None and self.reading.header is None:
            advice += "; --header or --no-header says what the first row is"
        error = Unlabelled if lacks_only_targets else ComixError
        self.table.ask(cause, advice, self.reading, error)


def _is_column_number(text: str, width: int) -> bool:
    return text.isdecimal() and 0 < int(text) <= width


def _columns_called(name: str, header: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(header) if name_key(cell) == name_key(name)]


def _count_words(text: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in text.split())


def _distinct_names(header: Sequence[str], places: Mapping[str, int]) -> list[str]:
    """Name every column, no two alike. One without a name takes its field's, or its number."""
    field_at = {column: field for field, column in places.items()}
    names: list[str] = []
    for column, name in enumerate(header):
        fallback = field_at.get(column, f"column {column + 1}")
        names.append(unused_name(name or fallback, taken=names))
    return names


def _data_rows(table: Table, header: Row | None) -> Iterator[Row]:
    """Yield the rows below the header. Empty lines at the end of a table are no rows."""
    rows = table.rows_below(header) if header else table.rows
    held_back: list[Row] = []
    for row in rows:
        if row.cells or table.plain:
            yield from held_back
            held_back.clear()
            yield row
        else:
            held_back.append(row)


def _records(
    table: Table,
    header: Row | None,
    body: list[Row],
    places: dict[str, int],
    width: int,
    names: Sequence[str],
) -> Iterator[Record]:
    """Yield each row's record. A row with too many cells, or a repeated header, has only faults.

    Args:
        body: The first rows of data.
        width: How many columns a row may have, if there is no header to say.
        names: The columns' names, if a record is to have its whole row too, under `WHOLE_ROW`.
    """
    headings = {}
    if header:
        width = max(header.width, *(column + 1 for column in places.values()))
        headings = {field: header.texts[column].casefold() for field, column in places.items()}
    cell_counts = Counter(len(row.cells) for row in body)
    usual_cells = max(cell_counts, key=cell_counts.__getitem__, default=0)
    most_cells = max(width, usual_cells)
    last_is_read = width - 1 in places.values()

    for row in _data_rows(table, header):
        row_width = row.width
        is_blank = not row_width and not (table.plain and any(row.cells))
        if is_blank:
            yield Record(row.where, {})
            continue
        values = {field: row.cell(column) for field, column in places.items()}
        # One cell too many pushes the rest to the right, which an empty last column would hide.
        is_shifted = len(row.cells) > most_cells and row_width == width and not last_is_read
        if row_width > width or is_shifted:
            cause = "a text with a separator in it needs quotes"
            fault = Fault(f"expected {width} columns, found {len(row.cells)}; {cause}")
            values = dict.fromkeys(values, fault)
        elif _repeats_header(values, headings):
            values = dict.fromkeys(values, Fault("the header is repeated"))
        if names:
            values[WHOLE_ROW] = _whole_row(row.cells, names)
        yield Record(row.where, values)


def _repeats_header(values: Mapping[str, object], headings: Mapping[str, str]) -> bool:
    """Whether a row has the header's names for its values. One name alone may be chance."""
    if len(headings) < 2:
        return False
    return all(str(values[field]).casefold() == heading for field, heading in headings.items())


def _whole_row(cells: list[object], names: Sequence[str]) -> Mapping[str, object]:
    """All of a row's cells by name. A filled cell beyond the last name goes by its number."""
    if isinstance(cells, NamedCells):
        return cells.values
    further = enumerate(cells[len(names) :], len(names) + 1)
    numbered = {f"column {number}": cell for number, cell in further if cell}
    return dict(zip(names, cells, strict=False)) | numbered
