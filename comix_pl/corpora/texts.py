"""Read text without labels, to predict for or to learn from."""

import logging
from collections.abc import Sequence
from pathlib import Path

from comix_pl.corpora.classes import INFERENCES, TEXT_NAMES, xtreme_columns
from comix_pl.corpora.dialogues import DIALOGUE_NAMES
from comix_pl.corpora.documents import BINARY, Document, as_text
from comix_pl.corpora.questions import QUESTIONS, json_questions
from comix_pl.corpora.sentimix import is_sentimix, read_tweets_as_text
from comix_pl.corpora.sources import ENGLISH_NAMES, Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Columns, Schema, read_table
from comix_pl.corpora.tokens import read_tokens

log = logging.getLogger(__name__)

_NAMES = tuple(dict.fromkeys((*TEXT_NAMES, *DIALOGUE_NAMES, *ENGLISH_NAMES)))
_TEXTS = Schema({"text": _NAMES}, spare=1)


def read_texts(source: Source, reading: Reading) -> list[str]:
    """A text for each line or row of a source's first file. A blank one is an empty string."""
    if source[0].suffix.lower() == ".features":
        return [sentence.text for sentence in read_tokens(source, reading)]
    document = Document.read(source[0], reading.encoding)
    if is_sentimix(document):
        return [tweet.text for tweet in read_tweets_as_text(document)]
    if document.suffix in (".conll", ".conllu"):
        return [sentence.text for sentence in read_tokens(source[:1], reading)]
    if reading.columns or document.has_objects or document.suffix in (".csv", ".tsv", ".xlsx"):
        return [text for (text,) in _rows(document, _TEXTS, reading.columns)]
    lines = [line.strip() for _, line in document.lines()]
    if any(lines) and all("\t" in line for line in lines if line):
        log.warning("%s: lines are read whole, tabs and all; --columns picks one column", source[0])
    return lines


def read_inputs(path: Path, fields: Sequence[str], reading: Reading) -> list[tuple[str, ...]]:
    """The premise and hypothesis, or question and context, of each row. Labels are ignored."""
    document = Document.read(path, reading.encoding)
    labelled = QUESTIONS if "question" in fields else INFERENCES
    schema = Schema(
        {name: labelled.fields[name] for name in fields},
        spare=labelled.spare + 1,
        verbatim=labelled.verbatim,
    )
    return _rows(document, schema, reading.columns or xtreme_columns(document))


def _rows(document: Document, schema: Schema, columns: Columns) -> list[tuple[str, ...]]:
    """Where a row is a line, blank lines before the last row count, so that outputs line up."""
    if not document.opening and document.suffix not in BINARY:
        return []
    columns = columns and columns[: len(schema.fields)]  # a label's column may follow
    if document.has_objects and "question" in schema.fields:
        records = json_questions(document, schema, columns)
    else:
        table = read_table(document, schema, columns)
        records = list(table) if table.has_header else table.rows
    while records and not records[-1][1]:
        records.pop()
    return [
        tuple(schema.tidy({f: as_text(row.get(f, ""), where) for f in schema.fields}).values())
        for where, row in records
    ]
