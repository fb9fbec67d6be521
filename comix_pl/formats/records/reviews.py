"""Read back a file that `comix review` wrote, and that a person has gone through."""

from dataclasses import replace

from comix_pl.formats.records.columns import WHOLE_ROW, Selection
from comix_pl.formats.records.tables import FORMULA, Fault, Record, Skipped, is_blank
from comix_pl.formats.schema import name_key

REVIEW_COLUMNS = ("model_suggestion", "review_reason")


def as_reviewed(selection: Selection, predicting: bool) -> Selection:
    """Undo a review file's guard against formulas, and pass over the rows that are still to label.

    Any other file is left as it is.
    """
    if set(map(name_key, REVIEW_COLUMNS)).isdisjoint(map(name_key, selection.names)):
        return selection

    def restored(record: Record) -> Record:
        values = {name: _unguarded(value) for name, value in record.values.items()}
        if WHOLE_ROW in values:
            cells = record.values[WHOLE_ROW]
            values[WHOLE_ROW] = {name: _unguarded(cell) for name, cell in cells.items()}
        if not predicting and "label" in values and is_blank(values["label"]):
            values["label"] = Fault("it is not labelled yet", error=Skipped)
        return Record(record.where, values)

    return replace(selection, records=map(restored, selection.records))


def _unguarded(cell: object) -> object:
    is_guarded = isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell[1:])
    return str(cell)[1:] if is_guarded else cell
