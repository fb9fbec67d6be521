"""Bytes become records: a file's format is told, its rows are split, and its columns are found."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import bots, conll, objects
from comix_pl.formats.records.columns import Selection, select
from comix_pl.formats.records.delimited import header_separator, read_delimited
from comix_pl.formats.records.documents import Document, side_by_side
from comix_pl.formats.records.headers import find_header
from comix_pl.formats.records.label_columns import with_label_list
from comix_pl.formats.records.label_studio import require_one_question
from comix_pl.formats.records.objects import read_arrow
from comix_pl.formats.records.tables import Fault, Row, Table
from comix_pl.formats.records.unread import refuse_unread_structure
from comix_pl.formats.records.workbooks import read_workbook
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

UNREAD = (".xls", ".ods")
PICKLES = (".features", ".pkl")
_XTREME_ROW = re.compile(r"([^\t]*\t){4}(entailment|neutral|contradict(ion|ory))", re.IGNORECASE)
_SST_TREE = re.compile(r"\(([0-4]) [^\t]+\)")
_SST_LEAF = re.compile(r"\([0-4] ([^()]+)\)")
_SST_LABELS = ("negative", "negative", "neutral", "positive", "positive")
_SST_ESCAPES = {"-LRB-": "(", "-RRB-": ")", r"\/": "/", r"\*": "*"}


def read_records(source: Files, schema: Schema, reading: Reading) -> Selection:
    first, *others = (Document(path, reading.encoding) for path in source)
    if others and not conll.announces_itself(first):
        lines = side_by_side(source, [document.lines() for document in (first, *others)], "")
        place = " and ".join(map(str, source))
        rows = (Row(f"{place}:{n}", list(cells)) for n, cells in enumerate(lines, 1))
        return select(Table(first.path, rows, plain=True), schema, replace(reading, header=False))
    if not schema.by_label or schema.predicting:
        return select(_table(first, schema, reading), schema, reading)
    # The text's column and one label's are enough to find the layout by.
    table = _table(first, schema, replace(reading, columns=reading.columns and reading.columns[:2]))
    table, reading = with_label_list(table, schema, reading)
    return select(table, schema, reading)


def _table(document: Document, schema: Schema, reading: Reading) -> Table:
    """A format is told by the file's name or, as on standard input, by how it begins."""
    path, suffix = document.path, document.suffix
    if suffix in UNREAD:
        raise ComixError(f"{path}: cannot read {suffix} files; export it as CSV, TSV or xlsx")
    if suffix == ".xlsx" or document.starts_with(b"PK\x03\x04"):
        return read_workbook(document, schema, reading)
    if suffix in (".parquet", ".arrow") or document.starts_with(b"PAR1\x15"):
        return _nested(path, read_arrow(document), schema, reading)
    if suffix in PICKLES:
        return Table.of_objects(path, objects.read_pickle(document))
    if reading.separator:
        return read_delimited(document, schema, reading)
    if suffix == ".tmx":
        return Table.of_objects(path, objects.read_tmx(document))
    if suffix in (".json", ".jsonl") or objects.is_json(document):
        return _nested(path, objects.read_json(document), schema, reading)
    if bots.is_rasa(document):
        return Table.of_objects(path, bots.read_rasa(document))
    if bots.is_fasttext(document):
        return Table.of_objects(path, bots.read_fasttext(document))
    if _SST_TREE.fullmatch(document.opening) and _SST_LEAF.search(document.opening[1:]):
        return Table.of_objects(path, _trees(document))
    if schema.by_token and suffix != ".csv" and conll.has_slashed_tags(document):
        return Table.of_objects(path, conll.read_slashed(document))
    if _is_conll(document, schema, reading):
        given = reading.columns or [reading.remembered.get(n, "") for n in ("tokens", "tags")]
        numbers = [int(column) - 1 for column in given if column.isdecimal() and int(column)]
        return conll.read_conll(document, reading, numbers if schema.by_token else [])
    table = read_delimited(document, schema, reading)
    if table.plain:
        refuse_unread_structure(table, schema, reading)
    if "premise" in schema.fields and _XTREME_ROW.fullmatch(document.opening):
        log.info("%s: read as XTREME's translations, from column 3 on", path)
        table.names = ["english premise", "english hypothesis", "premise", "hypothesis", "label"]
    return table


def _nested(path: Path, rows: objects.Objects, schema: Schema, reading: Reading) -> Table:
    table = Table.of_objects(path, bots.with_chats_as_pairs(objects.flattened(rows), schema))
    require_one_question(table, schema, reading)
    return table


def _is_conll(document: Document, schema: Schema, reading: Reading) -> bool:
    """A file of tokens that has a header, or a column of sentence ids, is read as a table."""
    if conll.announces_itself(document):
        return True
    columns = reading.columns or ()
    fits = schema.by_token and len(columns) <= 2 and all(map(str.isdecimal, columns))
    if document.suffix == ".csv" or reading.header or (columns and not fits):
        return False
    if reading.header is None and header_separator(document, schema, reading):
        return False
    if not (document.suffix in conll.SUFFIXES or conll.has_a_token_per_line(document, schema)):
        return False
    rows = conll.token_rows(document)
    has_tags = any(row.width > 1 for row in rows.head)
    return not (has_tags and schema.by_token and find_header(rows, schema, reading))


def _trees(document: Document) -> Iterator[tuple[str, JsonObject]]:
    """The sentence and the label at the root of each Stanford Sentiment Treebank tree."""
    for number, line in enumerate(document.lines(), 1):
        where, root = f"{document.path}:{number}", _SST_TREE.fullmatch(line.strip())
        if root and line.count("(") == line.count(")"):
            text = " ".join(_SST_LEAF.findall(line))
            for escape, character in _SST_ESCAPES.items():
                text = text.replace(escape, character)
            yield where, {"text": text, "label": _SST_LABELS[int(root[1])]}
        else:
            fault = Fault("expected one whole tree, such as (3 (2 Quite) (3 good))")
            yield where, {"text": fault} if line.strip() else {}
