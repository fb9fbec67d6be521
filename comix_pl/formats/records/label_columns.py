"""Read a table that has a column of 0 and 1 for each label."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.headers import HEADER_WITHIN
from comix_pl.formats.records.tables import Fault, Row, Table
from comix_pl.formats.schema import Schema, name_key

log = logging.getLogger(__name__)

_TICKS = dict.fromkeys(["1", "1.0", "true", "yes", "y", "x"], True)
_ZEROS = "0", "0.0", "false", "no", "n"
_TICKS |= dict.fromkeys([*_ZEROS, ""], False)
_LEAST_TICKS = 0.7  # of a label's filled cells; a row with any other is reported


class Ticked(list[str]):
    """The labels whose columns have a 1. If there is none, the text surely has no label."""


def with_label_list(table: Table, schema: Schema, reading: Reading) -> tuple[Table, Reading]:
    """The table with just its text and a list of labels; or as it is, if it is of another kind.

    With `--columns`, the first is the text's and the rest are the labels'.
    """
    has_one_label = reading.columns and len(reading.columns) <= 2
    if reading.header is False or table.plain or has_one_label:
        return table, reading
    top = [Row("", table.names)] if table.names else table.head[:HEADER_WITHIN]
    for header in top:
        body = table.head if table.names else table.head[table.head.index(header) + 1 :]
        if columns := _find_columns(table, header.texts, body, schema, reading):
            text, *labels = columns
            names = {column: header.texts[column] for column in labels}
            log.info("%s: each label has a column: %s", table.path, ", ".join(names.values()))
            rows = table.rows
            if not table.names:
                next(row for row in rows if row is header)
            has_zeros = any(_cell(row, column) in _ZEROS for row in body for column in labels)
            listed = (Row(row.where, _listed(row, text, names, has_zeros)) for row in rows)
            plain = Table(table.path, listed, ["text", "label"], chosen=table.chosen, arranged=True)
            return plain, replace(reading, columns=None, remembered={})
    return table, reading


def _find_columns(
    table: Table, header: Sequence[str], body: Sequence[Row], schema: Schema, reading: Reading
) -> list[int]:
    """The text's column and then the labels', if there are several."""
    keys = list(map(name_key, header))
    if reading.columns:
        numbered = {str(number + 1): number for number in range(len(keys))}
        places = {key: number for number, key in enumerate(keys)} | numbered
        given = list(map(name_key, reading.columns))
        return [places[key] for key in given] if set(given) <= places.keys() else []
    texts = schema.candidates("text", header, [])
    is_remembered = name_key(reading.remembered.get("label", "?")) in keys
    if len(texts) != 1 or is_remembered or schema.candidates("label", header, texts):
        return []
    ticked, others = [], []
    for column in (column for column, key in enumerate(keys) if key and column != texts[0]):
        cells = [cell for row in body if row.texts != header and (cell := _cell(row, column))]
        if sum(cell in _TICKS for cell in cells) > _LEAST_TICKS * len(cells):
            ticked.append(column)
        elif len(set(cells)) < len(cells):  # it is no id, and may be the label
            others.append(header[column])
    if len(ticked) < 2:
        return []
    if others:
        names = [header[column] for column in [*texts, *ticked]]
        table.ask(
            f"the labels could be the columns of 0 and 1, or be in {' or '.join(others)}",
            f"Give --columns {','.join(names)} or --columns {names[0]},{others[0]}",
            reading,
        )
    return [*texts, *ticked]


def _cell(row: Row, column: int) -> str:
    return row.texts[column].lower() if column < len(row.cells) else ""


def _listed(row: Row, text: int, names: dict[int, str], has_zeros: bool) -> list[object]:
    """In a table that `has_zeros`, a row with only empty cells is not labelled yet."""
    if not row.width:
        return []
    cells = {name: _cell(row, column) for column, name in names.items()}
    labels: object = Ticked(name for name, cell in cells.items() if _TICKS.get(cell))
    if has_zeros and not any(cells.values()):
        labels = Fault("no label has a 0 or a 1")
    for name in (name for name, cell in cells.items() if cell not in _TICKS):
        labels = Fault(f"expected 0 or 1 for {name}, found {cells[name][:20]!r}")
    return [row.cells[text] if text < len(row.cells) else "", labels]
