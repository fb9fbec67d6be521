"""Write predictions, as a table or as a submission to a leaderboard.

A table is CSV, TSV, xlsx or JSON Lines. It is written in chunks, and its text stays text in a
spreadsheet. A submission has the layout that LinCE, GLUECoS or SentiMix takes.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

from comix_pl.atomic import atomic
from comix_pl.errors import ComixError
from comix_pl.formats.records.objects import Number
from comix_pl.formats.records.tables import FORMULA

Row = Mapping[str, object]
Chunks = Iterable[Sequence[Row]]
# An input's id, if it has one, and its prediction.
Entry = tuple[object, str | list[str]]
Entries = Iterable[Entry]

_TAGGERS = ("ner", "pos", "lid")
_CLASSIFIERS = ("sentiment", "classification")
# The tasks that each leaderboard has.
LEADERBOARDS = {
    "lince": (*_TAGGERS, *_CLASSIFIERS, "translation"),
    "gluecos": (*_TAGGERS, *_CLASSIFIERS, "translation", "nli", "qa"),
    "sentimix": _CLASSIFIERS,
}

# What xlsx must escape as _xHHHH_: characters that XML forbids, and a `_` that begins such a code.
_NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)"
)
_MOST_SHEET_ROWS = 1_048_576
_LONGEST_CELL = 32_767


def write_rows(path: Path, chunks: Chunks) -> None:
    """Write a table in the format of the path's suffix. The file appears whole or not at all."""
    chunks = iter(chunks)
    first_chunk = next(chunks, None)
    if not first_chunk:
        raise ComixError(f"the input has no rows, so {path} is not written")
    try:
        with atomic(path) as draft:
            WRITERS[path.suffix.lower()](draft, chain([first_chunk], chunks))
    except OSError as error:
        raise ComixError(f"cannot write {path}: {error.strerror or error}") from error


def as_json(value: object) -> str:
    """A value as JSON text. Numbers that were read from JSON as text are numbers again."""
    return json.dumps(_numbers_restored(value), ensure_ascii=False, default=str)


def _numbers_restored(value: object) -> object:
    if isinstance(value, Number):
        return json.loads(value)
    if isinstance(value, Mapping):
        return {name: _numbers_restored(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_numbers_restored, value))
    return value


def _write_lines(path: Path, chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{as_json(row)}\n" for row in chain.from_iterable(chunks))


def _write_delimited(delimiter: str, path: Path, chunks: Chunks) -> None:
    """Write CSV or TSV, with the byte-order mark that Excel needs."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows(map(_escape_formula, row) for row in _header_and_rows(chunks))


def _escape_formula(cell: str | float) -> str | float:
    """Put ' before a text that looks like a formula, so that Excel takes it for text."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _write_workbook(path: Path, chunks: Chunks) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")

    def sheet_cell(value: str | float, row_number: int) -> object:
        if not isinstance(value, str) or not value:
            return value
        escaped = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(escaped) > _LONGEST_CELL:
            raise ComixError(
                f"row {row_number} has a text too long for an xlsx cell; write CSV instead"
            )
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type = "s"  # a string, even if it looks like a formula
        return cell

    try:
        for number, row in enumerate(_header_and_rows(chunks), 1):
            if number > _MOST_SHEET_ROWS:
                raise ComixError(
                    f"a sheet holds {_MOST_SHEET_ROWS:,} rows at most; write CSV instead"
                )
            sheet.append([sheet_cell(value, number) for value in row])
    finally:
        workbook.save(path)  # which also clears its temporary file away


def _header_and_rows(chunks: Chunks) -> Iterator[list[str | float]]:
    """Yield the header, and then each row. Rows wait on disk until all their columns are known."""
    names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for rows in chunks:
            fullest_first = sorted(rows, key=len, reverse=True)
            names |= dict.fromkeys(chain(*fullest_first))
            for row in rows:
                cells = {name: _as_cell(value) for name, value in row.items()}
                print(json.dumps(cells), file=waiting)
        yield list(names)
        waiting.seek(0)
        for cells in map(json.loads, waiting):
            yield [cells.get(name, "") for name in names]


def _as_cell(value: object) -> str | float:
    if value is None:
        return ""
    return value if isinstance(value, str | float) else as_json(value)


WRITERS: dict[str, Callable[[Path, Chunks], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_workbook,
    ".jsonl": _write_lines,
}


def submission_lines(
    leaderboard: str, task: str, entries: Entries, spellings: Mapping[str, str]
) -> Iterator[str]:
    """Yield the lines of the file that a leaderboard takes.

    Args:
        leaderboard: A key of `LEADERBOARDS`.
        task: The model's task, which the leaderboard must have.
        entries: Each input's id and prediction. Only SentiMix and `qa` need the ids.
        spellings: How the training file spelled each of our tags, where that is known.
    """
    if task not in LEADERBOARDS[leaderboard]:
        raise ComixError(f"{leaderboard} has no leaderboard for {task}")
    if task in _CLASSIFIERS:
        entries = map(_with_one_label, entries)
    if task == "qa":
        yield json.dumps(dict(_with_ids(entries)), ensure_ascii=False)
    elif leaderboard == "sentimix":
        table = io.StringIO()
        csv.writer(table).writerows([("Uid", "Sentiment"), *_with_ids(entries)])
        yield from table.getvalue().splitlines()
    else:
        for _, prediction in entries:
            if isinstance(prediction, str):
                yield " ".join(prediction.splitlines())
            elif (leaderboard, task) == ("lince", "lid"):
                yield from [*map(str.lower, prediction), ""]
            else:
                yield from [*(spellings.get(tag, tag) for tag in prediction), ""]


def _with_one_label(entry: Entry) -> Entry:
    _, prediction = entry
    if not isinstance(prediction, str):
        raise ComixError("a leaderboard takes one label for a text, and this model is multi-label")
    return entry


def _with_ids(entries: Entries) -> Iterator[tuple[str, str | list[str]]]:
    for number, (input_id, prediction) in enumerate(entries, 1):
        if input_id is None:
            raise ComixError(f"this submission needs each input's id, and input {number} has none")
        yield str(input_id), prediction
