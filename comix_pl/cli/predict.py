"""The command `predict`, which answers each input of a file, as text, JSON or a table."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens
from comix_pl.formats.examples import InputRow, stream_inputs
from comix_pl.formats.reading import STDIN
from comix_pl.formats.records.columns import unused_name
from comix_pl.formats.records.documents import read_once
from comix_pl.formats.records.tables import Fault
from comix_pl.formats.writing import LEADERBOARDS, WRITERS, as_json, submission_lines, write_rows
from comix_pl.logs import progress
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.types import JsonObject

# The names of columns that hold an id, such as `id`, `ticket_id`, `UUID` and `ticketId`.
_ID_COLUMN = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|guid))|.*[a-z](Id|ID)")

# A row of the input, with what `Predictor.answers` says of it.
Answered = tuple[InputRow, JsonObject]


def predict_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_reading(parser)
    parser.add_argument(
        "--top", type=int, metavar="K", help="a classifier's K likeliest labels too"
    )
    flags.add_threshold(parser)
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument(
        "--json",
        action="store_true",
        help="print JSON Lines with ids, the input and the prediction",
    )
    destination.add_argument(
        "--submission", type=str.lower, choices=LEADERBOARDS, help="print a leaderboard's file"
    )
    destination.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help=f"write the input's columns and the prediction: {', '.join(WRITERS)}",
    )


def predict_command(options: Namespace) -> None:
    """Predict for each input in a file: one output each, in order.

    An input is a line of text or a row of a table, read as in training. Labels are ignored.
    """
    if options.output:
        _check_output(options.output, options.file)
    model = flags.load_predictor(options)
    chunks = _answer_in_chunks(model, options)
    if options.output:
        _write_output(model, chunks, options.output)
    elif options.submission:
        _print_submission(model, chain.from_iterable(chunks), options.submission)
    else:
        for row, answer in chain.from_iterable(chunks):
            if options.json:
                print(as_json(_id_columns(row) | _input_fields(model, row) | answer))
            else:
                print(_plain_line(model, answer))


def _check_output(output: Path, file: Path) -> None:
    """Refuse an output file of a kind that cannot be written, or that is the input `file`."""
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise ComixError(f"--output takes a file that ends in one of: {', '.join(WRITERS)}")
    if output.exists() and _is_input(output, file):
        raise ComixError("--output would replace the input; name another file")


def _is_input(output: Path, file: Path) -> bool:
    if file == STDIN:  # which may be a pipe, so only its contents can tell
        return read_once(sys.stdin) == output.read_bytes()
    return file.exists() and output.samefile(file)


def _answer_in_chunks(model: Predictor, options: Namespace) -> Iterator[list[Answered]]:
    """Read the command's file a chunk at a time, and yield each chunk's rows with their answers."""
    form = TASKS[model.task].form(model.run.language_pair)
    reading = replace(flags.reading(options), remembered=model.run.columns)
    with progress(desc="predicting", unit=" rows", delay=5, mininterval=2) as bar:
        for rows in stream_inputs([options.file], form, reading):
            answers = model.answers(
                [row.input for row in rows],
                top=options.top,
                threshold=options.threshold,
                with_entities=bool(options.json or options.output),
                beams=options.beams,
                batch_size=options.batch_size,
            )
            yield list(zip(rows, answers, strict=True))
            bar.update(len(rows))


def _plain_line(model: Predictor, answer: JsonObject) -> str:
    """Write an answer on one line: its top labels if it has any, and otherwise its prediction."""
    prediction = answer["prediction"]
    if prediction is not None and answer.get("top"):
        return "\t".join(f"{entry['label']}\t{entry['confidence']}" for entry in answer["top"])
    # A translation's line breaks are written as \n, so that each input has one line.
    separator = "\\n" if TASKS[model.task].is_parallel else " "
    return separator.join(model.as_text(prediction).splitlines())


def _print_submission(model: Predictor, answered: Iterable[Answered], leaderboard: str) -> None:
    """Print the predictions as a leaderboard takes them, each with its row's first id."""
    entries = (
        (_first_id(row), "" if answer["prediction"] is None else answer["prediction"])
        for row, answer in answered
    )
    for line in submission_lines(leaderboard, model.task, entries, model.run.tag_spellings):
        print(line)


def _write_output(model: Predictor, chunks: Iterable[list[Answered]], output: Path) -> None:
    is_table = output.suffix.lower() != ".jsonl"

    def output_rows(chunk: list[Answered]) -> list[JsonObject]:
        return [_output_row(model, row, answer, is_table) for row, answer in chunk]

    write_rows(output, map(output_rows, chunks))


def _output_row(model: Predictor, row: InputRow, answer: JsonObject, is_table: bool) -> JsonObject:
    """Put an input's columns and then its answer's in one row.

    Where the input has a column such as `prediction` already, the answer's gets another name.
    """
    cells = row.columns
    if not cells and any(row.input):
        cells = _input_fields(model, row)
    columns = {name: "" if isinstance(cell, Fault) else cell for name, cell in cells.items()}
    if is_table:
        answer = answer | {"prediction": model.as_text(answer["prediction"])}
        for rank, entry in enumerate(answer.pop("top", ()), 1):
            answer[f"top{rank}"] = entry["label"]
            answer[f"top{rank}_confidence"] = entry["confidence"]
    for name, value in answer.items():
        columns[unused_name(name, row.names)] = value
    return columns


def _id_columns(row: InputRow) -> JsonObject:
    return {name: value for name, value in row.columns.items() if _ID_COLUMN.fullmatch(name)}


def _first_id(row: InputRow) -> object:
    """The value in the row's first column of ids, or None if it has no such column."""
    return next(iter(_id_columns(row).values()), None)


def _input_fields(model: Predictor, row: InputRow) -> JsonObject:
    """What the model read of a row, by field. A tagger's input is there as text and as tokens."""
    if TASKS[model.task].example is not Tokens:
        values = row.input if len(model.fields) > 1 else [row.input]
        return dict(zip(model.fields, values, strict=True))
    if isinstance(row.input, str):
        return {"text": row.input, "tokens": row.input.split()}
    return {"text": " ".join(row.input), "tokens": row.input}
