"""Read a table that has a column of 0 and 1 for each label."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.headers import HEADER_WITHIN
from comix_pl.formats.records.tables import Fault, Row, Table
from comix_pl.formats.schema import Schema, name_key

log = logging.getLogger(__name__)

_ONES = frozenset(["1", "1.0", "true", "yes", "y", "x"])
_ZEROS = frozenset(["0", "0.0", "false", "no", "n"])
_ALLOWED_CELLS = _ONES | _ZEROS | {""}
# In a label's column, more than this share of the filled cells are ones and zeros. A row that has
# any other value there is reported.
_LEAST_SHARE = 0.7


class Ticked(list[str]):
    """The labels whose columns have a 1. If there is none, the text surely has no label."""


def with_label_list(table: Table, schema: Schema, reading: Reading) -> tuple[Table, Reading]:
    """Gather a table's columns of 0 and 1 into one column that lists each row's labels.

    With `--columns`, the first is the text's and the rest are the labels'.

    Returns:
        A table of just `text` and `label`, and the reading for it. If the table is of another
        kind, it and the reading come back as they are.
    """
    has_one_label = reading.columns and len(reading.columns) <= 2
    if reading.header is False or table.plain or has_one_label:
        return table, reading
    possible_headers = [Row("", table.names)] if table.names else table.head[:HEADER_WITHIN]
    for header in possible_headers:
        body = table.head if table.names else table.head_below(header)
        if reading.columns:
            columns = _requested_columns(header.texts, reading.columns)
        else:
            columns = _detect_columns(table, header.texts, body, schema, reading)
        if columns:
            gathered = _gather_labels(table, header, body, columns)
            return gathered, replace(reading, columns=None, remembered={})
    return table, reading


def _requested_columns(header: Sequence[str], requested: Sequence[str]) -> list[int]:
    """The columns that `--columns` gives by name or number, or none if the header lacks any."""
    by_name = {name_key(name): column for column, name in enumerate(header)}
    by_number = {str(column + 1): column for column in range(len(header))}
    columns = by_name | by_number
    keys = list(map(name_key, requested))
    return [columns[key] for key in keys] if set(keys) <= columns.keys() else []


def _detect_columns(
    table: Table, header: Sequence[str], body: Sequence[Row], schema: Schema, reading: Reading
) -> list[int]:
    """The text's column and then the labels', or none unless several labels have a column.

    A table that names a single column for the label is not of this kind.
    """
    keys = list(map(name_key, header))
    text_columns = schema.candidates("text", header, taken=[])
    if len(text_columns) != 1:
        return []
    has_remembered_label = name_key(reading.remembered.get("label", "?")) in keys
    if has_remembered_label or schema.candidates("label", header, taken=text_columns):
        return []

    rows = [row for row in body if row.texts != header]
    label_columns = []
    rival_names = []
    for column, key in enumerate(keys):
        if not key or column in text_columns:
            continue
        cells = list(filter(None, (_cell(row, column) for row in rows)))
        if sum(cell in _ALLOWED_CELLS for cell in cells) > _LEAST_SHARE * len(cells):
            label_columns.append(column)
        elif len(set(cells)) < len(cells):  # it is no id, and may be the label
            rival_names.append(header[column])
    if len(label_columns) < 2:
        return []

    columns = text_columns + label_columns
    if rival_names:
        names = [header[column] for column in columns]
        table.ask(
            f"the labels could be the columns of 0 and 1, or be in {' or '.join(rival_names)}",
            f"Give --columns {','.join(names)} or --columns {names[0]},{rival_names[0]}",
            reading,
        )
    return columns


def _gather_labels(table: Table, header: Row, body: Sequence[Row], columns: list[int]) -> Table:
    """Make the table of texts and lists of labels. `columns` are the text's, then the labels'."""
    text_column, *label_columns = columns
    labels = {column: header.texts[column] for column in label_columns}
    log.info("%s: each label has a column: %s", table.path, ", ".join(labels.values()))
    has_zeros = any(_cell(row, column) in _ZEROS for row in body for column in label_columns)

    def gathered(row: Row) -> Row:
        if not row.width:
            return Row(row.where, [])
        return Row(row.where, [row.cell(text_column), _ticked_labels(row, labels, has_zeros)])

    rows = table.rows if table.names else table.rows_below(header)
    return Table(
        table.path, map(gathered, rows), names=["text", "label"], chosen=table.chosen, arranged=True
    )


def _ticked_labels(row: Row, labels: dict[int, str], has_zeros: bool) -> Ticked | Fault:
    """A row's labels. In a table that `has_zeros`, a row of empty cells is not labelled yet."""
    cells = {label: _cell(row, column) for column, label in labels.items()}
    unreadable = [label for label, cell in cells.items() if cell not in _ALLOWED_CELLS]
    if unreadable:
        label = unreadable[-1]
        return Fault(f"expected 0 or 1 for {label}, found {cells[label][:20]!r}")
    if has_zeros and not any(cells.values()):
        return Fault("no label has a 0 or a 1")
    return Ticked(label for label, cell in cells.items() if cell in _ONES)


def _cell(row: Row, column: int) -> str:
    return row.texts[column].lower() if column < len(row.cells) else ""
