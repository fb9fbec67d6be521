"""Read a file of any format into records: each row's values, by the names of a schema's fields.

    Document    a file's bytes, as lines of text                       documents.py
    Table       rows of cells, from the reader of the file's format    tables.py
    Selection   the column of each field, and a record for each row    columns.py, headers.py

`_read_table` chooses the reader. Where a file can be read in two ways, `Table.ask` stops the
command and names the flag that settles the doubt.
"""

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
from comix_pl.formats.records.reviews import as_reviewed
from comix_pl.formats.records.tables import Fault, Row, Table
from comix_pl.formats.records.unread import refuse_unread_structure
from comix_pl.formats.records.workbooks import read_workbook
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

UNREAD = (".xls", ".ods")  # spreadsheets that are data, but that the user must export first
_PICKLE_SUFFIXES = (".features", ".pkl")
_ZIP_SIGNATURE = b"PK\x03\x04"  # an xlsx workbook is a zip archive
_PARQUET_SIGNATURE = b"PAR1\x15"
_XTREME_COLUMNS = ("english premise", "english hypothesis", "premise", "hypothesis", "label")
_XTREME_ROW = re.compile(r"([^\t]*\t){4}(entailment|neutral|contradict(ion|ory))", re.IGNORECASE)
_SST_TREE = re.compile(r"\(([0-4]) [^\t]+\)")
_SST_LEAF = re.compile(r"\([0-4] ([^()]+)\)")
_SST_LABELS = ("negative", "negative", "neutral", "positive", "positive")
_SST_ESCAPES = {"-LRB-": "(", "-RRB-": ")", r"\/": "/", r"\*": "*"}


def read_records(source: Files, schema: Schema, reading: Reading) -> Selection:
    """Read a source as a table, and find the column of each field.

    Args:
        source: One file, or line-aligned files that each hold one column.
        schema: The fields to find.
        reading: What the user, or a model, says about how to read it.
    """
    first, *others = (Document(path, reading.encoding) for path in source)
    if others and not conll.announces_itself(first):
        lines = side_by_side(source, [document.lines() for document in (first, *others)], blank="")
        place = " and ".join(map(str, source))
        rows = (Row(f"{place}:{number}", list(cells)) for number, cells in enumerate(lines, 1))
        return select(Table(first.path, rows, plain=True), schema, replace(reading, header=False))
    if not schema.by_label or schema.predicting:
        selection = select(_read_table(first, schema, reading), schema, reading)
        return as_reviewed(selection, schema.predicting)
    # Each label may have a column. The text's and one label's are enough to find the layout by.
    two_columns = reading.columns[:2] if reading.columns else None
    table = _read_table(first, schema, replace(reading, columns=two_columns))
    table, reading = with_label_list(table, schema, reading)
    return as_reviewed(select(table, schema, reading), schema.predicting)


def _read_table(document: Document, schema: Schema, reading: Reading) -> Table:
    """Read a file in the first format that fits its name or, as on standard input, its start."""
    path = document.path
    suffix = document.suffix
    if suffix in UNREAD:
        raise ComixError(f"{path}: cannot read {suffix} files; export it as CSV, TSV or xlsx")
    if suffix == ".xlsx" or document.starts_with(_ZIP_SIGNATURE):
        return read_workbook(document, schema, reading)
    if suffix in (".parquet", ".arrow") or document.starts_with(_PARQUET_SIGNATURE):
        return _table_of_nested(path, objects.read_arrow(document), schema, reading)
    if suffix in _PICKLE_SUFFIXES:
        return Table.of_objects(path, objects.read_pickle(document))

    # The other formats are text, so `--separator` overrules whatever the file looks like.
    if reading.separator:
        return read_delimited(document, schema, reading)
    if suffix == ".tmx":
        return Table.of_objects(path, objects.read_tmx(document))
    if suffix in (".json", ".jsonl") or objects.is_json(document):
        return _table_of_nested(path, objects.read_json(document), schema, reading)
    if bots.is_rasa(document):
        return Table.of_objects(path, bots.read_rasa(document))
    if bots.is_fasttext(document):
        return Table.of_objects(path, bots.read_fasttext(document))
    if _SST_TREE.fullmatch(document.opening) and _SST_LEAF.search(document.opening[1:]):
        return Table.of_objects(path, _read_sst_trees(document))
    if schema.by_token and suffix != ".csv" and conll.has_slashed_tags(document):
        return Table.of_objects(path, conll.read_slashed(document))
    if _is_conll(document, schema, reading):
        return conll.read_conll(document, reading, _conll_columns(schema, reading))

    table = read_delimited(document, schema, reading)
    if table.plain:
        refuse_unread_structure(table, schema, reading)
    if "premise" in schema.fields and _XTREME_ROW.fullmatch(document.opening):
        log.info("%s: read as XTREME's translations, from column 3 on", path)
        table.names = list(_XTREME_COLUMNS)
    return table


def _table_of_nested(path: Path, rows: objects.Objects, schema: Schema, reading: Reading) -> Table:
    """Make a table of objects that may be nested, as SQuAD's, Label Studio's and chats are."""
    table = Table.of_objects(path, bots.with_chats_as_pairs(objects.flattened(rows), schema))
    require_one_question(table, schema, reading)
    return table


def _is_conll(document: Document, schema: Schema, reading: Reading) -> bool:
    """Whether a file has a token on each line, and is not better read as a table.

    A file of tokens is a table if it has a header, or a column of sentence ids.
    """
    if conll.announces_itself(document):
        return True
    if document.suffix == ".csv" or reading.header:
        return False
    if reading.columns:
        are_numbers = all(map(str.isdecimal, reading.columns))
        are_token_and_tag = schema.by_token and len(reading.columns) <= 2
        if not (are_numbers and are_token_and_tag):
            return False
    if reading.header is None and header_separator(document, schema, reading):
        return False
    if not (document.suffix in conll.SUFFIXES or conll.has_a_token_per_line(document, schema)):
        return False
    rows = conll.token_rows(document)
    has_tags = any(row.width > 1 for row in rows.head)
    has_header = has_tags and schema.by_token and find_header(rows, schema, reading)
    return not has_header


def _conll_columns(schema: Schema, reading: Reading) -> list[int]:
    """The token's and the tag's columns, from 0, if the user or a model gives them as numbers."""
    if not schema.by_token:
        return []
    remembered = [reading.remembered.get(name, "") for name in ("tokens", "tags")]
    columns = reading.columns or remembered
    return [int(column) - 1 for column in columns if column.isdecimal() and int(column) > 0]


def _read_sst_trees(document: Document) -> Iterator[tuple[str, JsonObject]]:
    """Yield the sentence and the label at the root of each Stanford Sentiment Treebank tree."""
    for number, line in enumerate(document.lines(), 1):
        where = f"{document.path}:{number}"
        root = _SST_TREE.fullmatch(line.strip())
        if root and line.count("(") == line.count(")"):
            text = " ".join(_SST_LEAF.findall(line))
            for escape, character in _SST_ESCAPES.items():
                text = text.replace(escape, character)
            yield where, {"text": text, "label": _SST_LABELS[int(root[1])]}
        elif line.strip():
            yield where, {"text": Fault("expected one whole tree, such as (3 (2 Quite) (3 good))")}
        else:
            yield where, {}
