"""`comix predict`."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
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
from comix_pl.formats.writing import LEADERBOARDS, WRITERS, as_json, submission, write_rows
from comix_pl.logs import progress
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.types import JsonObject

_ID = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|guid))|.*[a-z](Id|ID)")


def predict_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_reading(parser)
    parser.add_argument(
        "--top", type=int, metavar="K", help="a classifier's K likeliest labels too"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="give no label or entity that is less likely"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--json",
        action="store_true",
        help="print JSON Lines with ids, the input and the prediction",
    )
    where.add_argument(
        "--submission", type=str.lower, choices=LEADERBOARDS, help="print a leaderboard's file"
    )
    where.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help=f"write the input's columns and the prediction: {', '.join(WRITERS)}",
    )


def predict_command(options: Namespace) -> None:
    """Predict for each input in a file: one output each, in order.

    An input is a line of text or a row of a table, read as in training. Labels are ignored.
    """
    if output := options.output:
        if output.suffix.lower() not in WRITERS or output.is_dir():
            raise ComixError(f"--output takes a file that ends in one of: {', '.join(WRITERS)}")
        if output.exists() and _is_input(output, options.file):
            raise ComixError("--output would replace the input; name another file")
    model = flags.model(options)
    chunks = _answered(model, options)
    if output:
        is_table = output.suffix.lower() != ".jsonl"
        write_rows(output, ([_row(model, *pair, is_table) for pair in chunk] for chunk in chunks))
        return
    pairs = chain.from_iterable(chunks)
    if options.submission:
        entries = (
            (next(iter(_ids(r).values()), None), _or_blank(a["prediction"])) for r, a in pairs
        )
        for line in submission(options.submission, model.task, entries, model.run.tag_spellings):
            print(line)
        return
    for row, answer in pairs:
        if options.json:
            print(as_json(_ids(row) | _fields(model, row) | answer))
        else:
            ranked = answer.get("top", ()) if answer["prediction"] is not None else ()
            top = (f"{own['label']}\t{own['confidence']}" for own in ranked)
            print("\t".join(top) or _on_one_line(model, answer["prediction"]))


def _is_input(output: Path, file: Path) -> bool:
    if file == STDIN:  # which may be a pipe, so only its contents can tell
        return read_once(sys.stdin) == output.read_bytes()
    return file.exists() and output.samefile(file)


def _on_one_line(model: Predictor, prediction: str | list[str] | None) -> str:
    """A translation's line breaks are written as \\n, so that each input has one line."""
    separator = "\\n" if TASKS[model.task].is_parallel else " "
    return separator.join(model.as_text(prediction).splitlines())


def _answered(
    model: Predictor, options: Namespace
) -> Iterator[Sequence[tuple[InputRow, JsonObject]]]:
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


def _or_blank(prediction: str | list[str] | None) -> str | list[str]:
    return "" if prediction is None else prediction


def _ids(row: InputRow) -> JsonObject:
    return {name: value for name, value in row.columns.items() if _ID.fullmatch(name)}


def _fields(model: Predictor, row: InputRow) -> JsonObject:
    given = row.input
    if TASKS[model.task].example is not Tokens:
        return dict(zip(model.fields, given if len(model.fields) > 1 else [given], strict=True))
    text, tokens = (given, given.split()) if isinstance(given, str) else (" ".join(given), given)
    return {"text": text, "tokens": tokens}


def _row(model: Predictor, row: InputRow, answer: JsonObject, is_table: bool) -> JsonObject:
    """Ours get other names where the input has a `prediction` or the like of its own."""
    given = row.columns or (_fields(model, row) if any(row.input) else {})
    columns = {name: "" if isinstance(cell, Fault) else cell for name, cell in given.items()}
    if is_table:
        answer = answer | {"prediction": model.as_text(answer["prediction"])}
        for rank, own in enumerate(answer.pop("top", ()), 1):
            answer |= {f"top{rank}": own["label"], f"top{rank}_confidence": own["confidence"]}
    for name, value in answer.items():
        columns[unused_name(name, row.names)] = value
    return columns
