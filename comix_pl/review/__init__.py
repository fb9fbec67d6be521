"""Put a file's rows in the order in which they are worth a person's time, for a classifier.

`label_errors.py` finds the labels to check, and `next_rows.py` the rows to label.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comix_pl.errors import ComixError
from comix_pl.examples import classes_of
from comix_pl.formats.examples import NoTarget
from comix_pl.formats.examples.classes import spellings
from comix_pl.formats.examples.label_sets import with_known_labels
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.columns import WHOLE_ROW, unused_name
from comix_pl.formats.records.reviews import REVIEW_COLUMNS
from comix_pl.formats.records.tables import Fault, Unusable, as_text
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.tasks.classification import Classifier
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.review.findings import Finding
from comix_pl.review.label_errors import can_judge_each_other, check_by_model, check_labels
from comix_pl.review.next_rows import choose_rows
from comix_pl.text.labels import LABEL_SEPARATOR, respelled
from comix_pl.types import JsonObject


@dataclass(frozen=True)
class Review:
    """A table for a person to go through.

    Attributes:
        rows: The input's columns, and then the `REVIEW_COLUMNS`.
        label_column: The column to correct or to fill in.
        doubtful: How many labels are in doubt. Their rows come first.
        unlabelled: How many rows are to be labelled. They come next.
        repeats: How many unlabelled rows are left out for repeating another's text.
    """

    rows: list[JsonObject]
    label_column: str
    doubtful: int
    unlabelled: int
    repeats: int


@dataclass(frozen=True)
class _Row:
    """A row of the file: its cells, the texts that the model reads, and its labels, if any."""

    cells: Mapping[str, object]
    fields: tuple[str, ...]
    labels: tuple[str, ...] | None


def review(model: Predictor, file: Path, reading: Reading, batch_size: int = 32) -> Review:
    """Order the rows of a file, of which all, some or none may have a label.

    Args:
        model: A classifier.
        file: The rows, in any format that `predict` reads.
        reading: How to read it.
        batch_size: The most inputs that a transformer reads at once.
    """
    task = model.evaluator.model
    if not isinstance(task, Classifier):
        raise ComixError(f"review is for classifiers, and this is a {model.task} model")
    rows, names, label_column = _read_rows(model, task, file, reading)
    steps = TASKS[model.task].linear_preparation(model.run.language_pair)

    def prepared(some_rows: Sequence[_Row]) -> list[list[str]]:
        return [task.linear_input(_input_of(row), steps) for row in some_rows]

    labelled = [row for row in rows if row.labels is not None]
    unlabelled = [row for row in rows if row.labels is None]
    targets = _one_spelling(labelled, model.labels, file)
    if can_judge_each_other(targets):
        checked = check_labels(prepared(labelled), targets, [row.fields[-1] for row in labelled])
    else:
        answers = task.explain(map(_input_of, labelled), batch_size=batch_size)
        checked = check_by_model(answers, targets)
    outcomes = task.explain(map(_input_of, unlabelled), batch_size=batch_size)
    chosen = choose_rows(prepared(unlabelled), outcomes, task.off_topic_level)

    doubtful = [(labelled[finding.row], finding) for finding in checked if finding.reason]
    to_label = [(unlabelled[finding.row], finding) for finding in chosen]
    sound = [(labelled[finding.row], finding) for finding in checked if not finding.reason]
    blank_row = dict.fromkeys([*names, label_column], "")

    def output_row(row: _Row, finding: Finding) -> JsonObject:
        """An earlier review's columns are written anew."""
        remarks = LABEL_SEPARATOR.join(finding.suggestion), finding.reason
        return blank_row | dict(row.cells) | dict(zip(REVIEW_COLUMNS, remarks, strict=True))

    return Review(
        rows=[output_row(*entry) for entry in doubtful + to_label + sound],
        label_column=label_column,
        doubtful=len(doubtful),
        unlabelled=len(to_label),
        repeats=len(unlabelled) - len(to_label),
    )


def _read_rows(
    model: Predictor, task: Classifier[Any, Any], file: Path, reading: Reading
) -> tuple[list[_Row], Sequence[str], str]:
    """The rows that are not blank, the names of the columns, and the name for the labels'."""
    form = TASKS[model.task].form(model.run.language_pair)
    reading = replace(reading, remembered=model.run.columns)
    selection = form.read([file], form.schema.for_prediction(), reading)
    has_labels = "label" in selection.first
    if not has_labels and len(set(model.labels) & set(selection.names)) > 1:
        raise ComixError(f"{file} has a column for each label; review needs them in one column")
    rows = []
    for where, values in selection.records:
        cells = values.get(WHOLE_ROW, {})
        try:
            fields = tuple(as_text(values.get(name)).strip() for name in task.fields)
            if not any(str(cell).strip() for cell in cells.values()):
                continue
            for cell in cells.values():
                if isinstance(cell, Fault):
                    raise Unusable(cell.reason)
            example = form.build(values) if has_labels and all(fields) else None
        except NoTarget:
            example = None
        except Unusable as error:
            raise ComixError(f"{where}: {error}") from error
        if example and task.multi_label:
            example = with_known_labels(example, model.labels)
        rows.append(_Row(cells, fields, classes_of(example) if example else None))
    if not rows:
        raise ComixError(f"{file} has no rows to review")
    if has_labels:
        return rows, selection.names, selection.names[selection.places["label"]]
    for name in selection.names:
        column = respelled([str(row.cells.get(name, "")).strip() for row in rows], model.labels)
        is_known = [value in model.labels for value in column if value]
        if name not in REVIEW_COLUMNS and sum(is_known) > len(is_known) / 2 > 1:
            raise ComixError(
                f"{file}: the column {name!r} may hold the labels. If so, give --columns "
                f"{','.join([*selection.columns.values(), name])}; if not, add a column named label"
            )
    remembered = model.run.columns.get("label", "")
    name = remembered if remembered and not remembered.isdecimal() else "label"
    return rows, selection.names, unused_name(name, selection.names)


def _input_of(row: _Row) -> Any:
    return row.fields if len(row.fields) > 1 else row.fields[0]


def _one_spelling(rows: Sequence[_Row], known: Sequence[str], file: Path) -> list[list[str]]:
    """Each row's labels, spelled as in training, or else as the file mostly spells them."""
    typed = (label for row in rows for label in row.labels or ())
    usual = spellings([typed], str(file))
    spelled = dict(zip(usual, respelled(list(usual.values()), known), strict=True))
    return [sorted({spelled[label] for label in row.labels or ()}) for row in rows]
