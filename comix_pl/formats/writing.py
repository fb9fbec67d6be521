"""Write rows as CSV, TSV, xlsx or JSON Lines, in chunks. Text stays text in a spreadsheet.

Predictions as the leaderboards of LinCE, GLUECoS and SentiMix take them.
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

Row = Mapping[str, object]
Chunks = Iterable[Sequence[Row]]

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+@-]|[\t\r]")
_NOT_IN_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)"
)
_SHEET_ROWS, _CELL_LENGTH = 1_048_576, 32_767


def as_json(value: object) -> str:
    """With the numbers that a JSON file had as numbers again."""

    def plain(value: object) -> object:
        if isinstance(value, Number):
            return json.loads(value)
        if isinstance(value, Mapping):
            return {name: plain(own) for name, own in value.items()}
        return list(map(plain, value)) if isinstance(value, list | tuple) else value

    return json.dumps(plain(value), ensure_ascii=False, default=str)


def _write_lines(path: Path, chunks: Chunks) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{as_json(row)}\n" for row in chain.from_iterable(chunks))


def _cells(chunks: Chunks) -> Iterator[list[str | float]]:
    """The header, and then each row. The rows wait on disk until all their columns are known."""

    def cell(value: object) -> str | float:
        return "" if value is None else value if isinstance(value, str | float) else as_json(value)

    names: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for rows in chunks:
            names |= dict.fromkeys(chain(*sorted(rows, key=len, reverse=True)))
            for row in rows:
                print(json.dumps({name: cell(value) for name, value in row.items()}), file=waiting)
        yield list(names)
        waiting.seek(0)
        for cells in map(json.loads, waiting):
            yield [cells.get(name, "") for name in names]


def _write_delimited(delimiter: str, path: Path, chunks: Chunks) -> None:
    """Excel needs the byte-order mark, and takes a cell that begins with ' for text."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            for row in _cells(chunks)
        )


def _write_workbook(path: Path, chunks: Chunks) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def text(value: str, row: int) -> object:
        escaped = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(escaped) > _CELL_LENGTH:
            raise ComixError(f"row {row} has a text too long for an xlsx cell; write CSV instead")
        (cell := WriteOnlyCell(sheet, escaped)).data_type = "s"
        return cell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")
    try:
        for number, row in enumerate(_cells(chunks), 1):
            if number > _SHEET_ROWS:
                raise ComixError(f"a sheet holds {_SHEET_ROWS:,} rows at most; write CSV instead")
            sheet.append([text(c, number) if isinstance(c, str) and c else c for c in row])
    finally:
        workbook.save(path)  # which also clears its temporary file away


WRITERS: dict[str, Callable[[Path, Chunks], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_workbook,
    ".jsonl": _write_lines,
}


def write_rows(path: Path, chunks: Chunks) -> None:
    """The file appears whole or not at all."""
    chunks = iter(chunks)
    if not (first := next(chunks, None)):
        raise ComixError(f"the input has no rows, so {path} is not written")
    try:
        with atomic(path) as draft:
            WRITERS[path.suffix.lower()](draft, chain([first], chunks))
    except OSError as error:
        raise ComixError(f"cannot write {path}: {error.strerror or error}") from error


_TAGGERS = ("ner", "pos", "lid")
_CLASSIFIERS = ("sentiment", "classification")
LEADERBOARDS = {
    "lince": (*_TAGGERS, *_CLASSIFIERS, "translation"),
    "gluecos": (*_TAGGERS, *_CLASSIFIERS, "translation", "nli", "qa"),
    "sentimix": _CLASSIFIERS,
}

# An input's id, if it has one, and its prediction.
Entry = tuple[object, str | list[str]]
Entries = Iterable[Entry]


def submission(
    leaderboard: str, task: str, entries: Entries, spellings: Mapping[str, str]
) -> Iterator[str]:
    """The lines of the file. `spellings` are the training file's for our tags, if known."""
    if task not in LEADERBOARDS[leaderboard]:
        raise ComixError(f"{leaderboard} has no leaderboard for {task}")
    if task in _CLASSIFIERS:
        entries = map(_with_one_label, entries)
    if task == "qa":
        yield json.dumps(dict(_with_ids(entries)), ensure_ascii=False)
    elif leaderboard == "sentimix":
        csv.writer(table := io.StringIO()).writerows([("Uid", "Sentiment"), *_with_ids(entries)])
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
    if not isinstance(entry[1], str):
        raise ComixError("a leaderboard takes one label for a text, and this model is multi-label")
    return entry


def _with_ids(entries: Entries) -> Iterator[tuple[str, str | list[str]]]:
    for number, (key, prediction) in enumerate(entries, 1):
        if key is None:
            raise ComixError(f"this submission needs each input's id, and input {number} has none")
        yield str(key), prediction
