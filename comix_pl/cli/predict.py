"""The command `predict`, which answers each input of a file, as text, JSON or a table."""

import logging
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from comix_pl.atomic import atomic
from comix_pl.cli import flags
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens
from comix_pl.formats.examples import InputRow, stream_inputs
from comix_pl.formats.locales import LOCALES, read_locale
from comix_pl.formats.reading import STDIN
from comix_pl.formats.records.columns import unused_name
from comix_pl.formats.records.documents import read_once
from comix_pl.formats.records.tables import Fault
from comix_pl.formats.writing import LEADERBOARDS, WRITERS, as_json, submission_lines, write_rows
from comix_pl.logs import progress
from comix_pl.metrics.meaning import describe_faults
from comix_pl.prediction.predictor import FLAGS, Predictor
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

# The names of columns that hold an id, such as `id`, `ticket_id`, `UUID` and `ticketId`.
_ID_COLUMN = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|guid))|.*[a-z](Id|ID)")

# A row of the input, with what `Predictor.answers` says of it.
Answered = tuple[InputRow, JsonObject]
AnswerAll = Callable[[list[Any]], list[JsonObject]]  # that method, with the command's options


def predict_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_reading(parser)
    parser.add_argument(
        "--top", type=int, metavar="K", help="a classifier's K likeliest labels too"
    )
    flags.add_threshold(parser)
    flags.add_glossary(parser)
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
        help=f"write the input's columns and the prediction: {', '.join(WRITERS)}; or an app's "
        f"strings, translated: {', '.join(LOCALES)}",
    )


def predict_command(options: Namespace) -> None:
    """Predict for each input in a file: one output each, in order.

    An input is a line of text or a row of a table, read as in training. Labels are ignored.
    """
    if options.output:
        _check_output(options.output, options.file)
    glossary = flags.glossary(options)
    model = flags.load_predictor(options)
    answer_all = partial(
        model.answers,
        top=options.top,
        threshold=options.threshold,
        with_entities=bool(options.json or options.output),
        glossary=glossary,
        beams=options.beams,
        batch_size=options.batch_size,
    )
    if options.output and options.output.suffix.lower() in LOCALES:
        _translate_locale(model, answer_all, options)
        return
    chunks = _answer_in_chunks(model, answer_all, options)
    if options.output:
        _write_output(model, chunks, options.output)
    elif options.submission:
        _print_submission(model, chain.from_iterable(chunks), options.submission)
    else:
        for number, (row, answer) in enumerate(chain.from_iterable(chunks), 1):
            if options.json:
                print(as_json(_id_columns(row) | _input_fields(model, row) | answer))
            else:
                print(_plain_line(model, answer))
                if faults := describe_faults(answer):
                    log.warning("check line %d (%s)", number, faults)


def _check_output(output: Path, file: Path) -> None:
    """Refuse an output file of a kind that cannot be written, or that is the input `file`."""
    suffix = output.suffix.lower()
    is_locale = suffix in LOCALES and suffix == file.suffix.lower()
    if not (suffix in WRITERS or is_locale) or output.is_dir():
        raise ComixError(
            f"--output takes a file that ends in one of: {', '.join(WRITERS)}; or to translate an "
            f"app's strings, one that ends as the input does, in {', '.join(LOCALES)}"
        )
    if output.exists() and _is_input(output, file):
        raise ComixError("--output would replace the input; name another file")


def _is_input(output: Path, file: Path) -> bool:
    if file == STDIN:  # which may be a pipe, so only its contents can tell
        return read_once(sys.stdin) == output.read_bytes()
    return file.exists() and output.samefile(file)


def _translate_locale(model: Predictor, answer_all: AnswerAll, options: Namespace) -> None:
    """Write an app's strings translated, and print those that a person should check."""
    if not TASKS[model.task].is_parallel:
        raise ComixError(
            f"only a translator writes an app's strings. For this {model.task} model, --output "
            f"takes one of: {', '.join(WRITERS)}"
        )
    locale = read_locale(options.file, options.encoding)
    answers = answer_all([string.text for string in locale.strings])
    flagged = []
    for number, (string, answer) in enumerate(zip(locale.strings, answers, strict=True)):
        if not locale.put(number, answer["prediction"] or string.text):
            answer = {"prediction": string.text, "untranslated": True}
        if FLAGS.keys() & answer.keys():
            flagged.append({"key": string.key, "source": string.text} | answer)
    with atomic(options.output) as draft:
        draft.write_text(locale.content(), "utf-8", errors="backslashreplace")
    for entry in flagged:
        print(as_json(entry))
    log.info("%s has %d strings, and %d to check", options.output, len(answers), len(flagged))


def _answer_in_chunks(
    model: Predictor, answer_all: AnswerAll, options: Namespace
) -> Iterator[list[Answered]]:
    """Read the command's file a chunk at a time, and yield each chunk's rows with their answers."""
    form = TASKS[model.task].form(model.run.language_pair)
    reading = replace(flags.reading(options), remembered=model.run.columns)
    with progress(desc="predicting", unit=" rows", delay=5, mininterval=2) as bar:
        for rows in stream_inputs([options.file], form, reading):
            answers = answer_all([row.input for row in rows])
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
