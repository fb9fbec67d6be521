"""Tell a table's header from its data. A row that could be either is the user's to settle."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from comix_pl.formats.reading import STDIN, Reading
from comix_pl.formats.records.tables import Row, Table
from comix_pl.formats.schema import Schema, name_key

log = logging.getLogger(__name__)

HEADER_WITHIN = 10  # rows, which leaves room for a title
# Words of which column names are made. They never choose a column; they only raise a question.
_COLUMN_WORDS = re.compile(
    "(id|uid|index|idx|col|column|field|unnamed|text|txt|label|tag|token|word|sentence|sent|phrase"
    "|source|src|target|tgt|trg|input|output|original|translation|translated|converted|reference"
    "|prediction|english|eng|en|hinglish|hindi|spanglish|spanish|tanglish|tamil|manglish|malayalam"
    "|mixed|codemixed|roman|romanized|lang|language|tweet|review|comment|message|msg|utterance"
    "|content|post|body|feedback|remark|ticket|description|title|query|question|answer|prompt"
    "|response|context|passage|dialogue|summary|premise|hypothesis|sentiment|category|class|intent"
    "|topic|emotion|mood|polarity|rating|score|annotation|entity|ner|pos|task|type|code)s?"
)
# A mixed language, as in "Hinglish", "en-hi" and "hi-Latn".
_LANGUAGE = re.compile(r"\b(\w+[gn]lish|en-[a-z]{2}|[a-z]{2}-latn)\b", re.IGNORECASE)
_SHORT_NAME = re.compile(r"[\w#][\w#()./: -]{0,39}(?<![.])")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FEWEST_SENTENCES = 10  # rows, above which a row of single words stands out
_FEWEST_LABELS = 6  # cells, above which a value that none of them has stands out


def find_header(table: Table, schema: Schema, reading: Reading) -> Row | None:
    """Find the row that names the columns, if there is one. The first rule that applies decides.

    1. With `--no-header` there is none. Nor is there in plain lines, without `--header`.
    2. It is the row that names the most fields, if it names several, or one beyond doubt.
    3. With `--header`, it is the first full row.
    4. If a row merely looks like a header, the user is asked.
    """
    if reading.header is False or not table.head:
        return None
    top = table.head[:HEADER_WITHIN]
    field_counts = [len(named_fields(row.texts, schema, reading)) for row in top]

    if table.plain and reading.header is None:
        is_piped = table.path == STDIN and len(top) > 1
        if is_piped and _may_name_lone_column(top, schema, reading):
            _ask(table, reading, 0)
        return None

    most_fields = max(field_counts)
    usual_fill = _usual_fill(table)
    # Of the rows that name the most fields, the best is the fullest.
    tied = [index for index, count in enumerate(field_counts) if count == most_fields]
    best = max(tied, key=lambda index: _fill(top[index]))
    if most_fields > 1 or (most_fields == 1 and _is_header_by_one_name(table, best, reading)):
        return _take_header(table, best)

    first_full = next((index for index, row in enumerate(top) if _fill(row) >= usual_fill), 0)
    if reading.header:
        return _take_header(table, first_full)

    if most_fields == 1 and top[best].width == 1 and usual_fill == 1:
        _ask(table, reading, best)  # a lone name, below what may be a title or may be data
    if _may_be_header(table.head[first_full], table.head[first_full + 1 :]):
        if reading.columns and not all(map(str.isdecimal, reading.columns)):
            # The user has named columns. The caller will report the name that this row lacks.
            return _take_header(table, first_full)
        _ask(table, reading, first_full)
    return None


def named_fields(cells: Sequence[str], schema: Schema, reading: Reading) -> set[str]:
    """The fields that these cells would name, as a header.

    The names that the user gave, or else that a model remembers, count before the schema's.
    """
    requested = reading.remembered
    if reading.columns:
        requested = schema.assign(reading.columns, reading.flags)
    keys = list(map(name_key, cells))
    places = {
        field: keys.index(name_key(column))
        for field, column in requested.items()
        if not column.isdecimal() and name_key(column) in keys
    }
    for field in schema.fields:
        if field not in places:
            columns = schema.candidates(field, cells, taken=places.values())
            if columns:
                places[field] = columns[0]
    return places.keys() & schema.fields.keys()


def _may_name_lone_column(top: list[Row], schema: Schema, reading: Reading) -> bool:
    """Whether the first of some plain lines may be a column's name, as `text` or `msg_body` is."""
    line = top[0].texts[0]
    is_identifier = "_" in line and " " not in line
    if is_identifier and _may_be_header(top[0], top[1:]):
        return True
    if not named_fields(top[0].texts, schema, reading):
        return False
    # A general name, such as "review", may well be a text.
    sure_names = [*schema.fields[schema.inputs[0]].names.split(), *reading.remembered.values()]
    return name_key(line) in map(name_key, sure_names)


def _is_header_by_one_name(table: Table, index: int, reading: Reading) -> bool:
    """Whether a row with one known name is the header. Data can have one by chance, as `en`."""
    row = table.head[index]
    fill = _fill(row)
    if any(_fill(above) >= fill for above in table.head[:index]):  # a title would be shorter
        return False
    if _recurs(row, table.head[index + 1 :]):
        return False
    if fill == 1 and _usual_fill(table) > 1:  # it is a title itself
        return False
    requested = map(name_key, [*(reading.columns or ()), *reading.remembered.values()])
    requested_names = {key for key in requested if not key.isdecimal()}
    has_requested_name = any(name_key(cell) in requested_names for cell in row.texts)
    return has_requested_name or fill > 2 or all(map(_is_short_name, row.texts))


def _may_be_header(row: Row, below: list[Row]) -> bool:
    """Whether the row is worded as headers are, or is unlike the rest of its columns."""
    cells = [cell for cell in row.texts if cell]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
        return True  # as pandas writes columns that have no names
    if len(set(cells)) < len(cells) or _recurs(row, below):
        return False

    # Each of the row's cells, with the cells that stand below it.
    columns = [
        (cell, [other.texts[column] for other in below if column < len(other.cells)])
        for column, cell in enumerate(row.texts[: row.width])
    ]
    stands_out = any(_stands_out(cell, rest) for cell, rest in columns)
    has_column_name = any(map(_has_only_column_words, cells))
    if not all(map(_is_short_name, cells)):  # a row with running text needs both signs
        return has_column_name and stands_out

    is_words_above_sentences = len(below) >= _FEWEST_SENTENCES and all(
        _is_word_above_sentences(cell, rest) for cell, rest in columns
    )
    return (
        has_column_name
        or stands_out
        or is_words_above_sentences
        or all(map(_has_a_column_word, cells))
        or any("_" in cell and _has_a_column_word(cell) for cell in cells)
        or any(_LANGUAGE.search(cell) for cell in cells)
    )


def _stands_out(cell: str, below: list[str]) -> bool:
    """Whether a cell is a word above numbers, or a lone value above labels that all repeat."""
    counts = Counter(value.casefold() for value in below if value)
    if not cell or not counts:
        return False
    if all(map(_NUMBER.fullmatch, counts)):
        return not _NUMBER.fullmatch(cell)
    all_repeat = min(counts.values()) > 1
    mean_count = counts.total() / len(counts)
    return counts.total() >= _FEWEST_LABELS and all_repeat and mean_count >= 3


def _is_word_above_sentences(cell: str, below: list[str]) -> bool:
    return " " not in cell and all(other.count(" ") > 1 for other in below)


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether a cell stands in its column again, as a label does and a column's name does not."""
    cells = [cell.casefold() for cell in row.texts]
    for other in below:
        other_cells = [cell.casefold() for cell in other.texts]
        if other_cells == cells:  # a header may be repeated whole
            continue
        if any(cell and cell == again for cell, again in zip(cells, other_cells, strict=False)):
            return True
    return False


def _has_a_column_word(cell: str) -> bool:
    return any(map(_COLUMN_WORDS.fullmatch, _words(cell)))


def _has_only_column_words(cell: str) -> bool:
    words = _words(cell)
    return bool(words) and all(map(_COLUMN_WORDS.fullmatch, words))


def _words(cell: str) -> list[str]:
    """The runs of letters in a cell, in lower case. `reviewText` has two."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", cell)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def _is_short_name(cell: str) -> bool:
    """Whether a cell is empty, or has at most three words and could be a column's name."""
    return not cell or (bool(_SHORT_NAME.fullmatch(cell)) and cell.count(" ") < 3)


def _fill(row: Row) -> int:
    """How many of a row's cells are filled."""
    return sum(map(bool, row.texts))


def _usual_fill(table: Table) -> int:
    """The commonest number of filled cells in a row. Of equally common ones, the largest."""
    counts = Counter(map(_fill, table.head))
    return max(counts, key=lambda fill: (counts[fill], fill))


def _take_header(table: Table, index: int) -> Row:
    """Return a row as the header, and log it if a title above it is passed over."""
    header = table.head[index]
    if index > 0:
        log.info("%s is the header; what is above it is not read", header.where)
    return header


def _ask(table: Table, reading: Reading, index: int) -> None:
    """Stop, and ask whether a row is the header."""
    line = table.head[index].where.rpartition(":")[2]
    advice = "Give --header or --no-header"
    if not reading.columns:
        advice += "; or give the columns' names with --columns"
    table.ask(f"line {line} could be a header or could be data", advice, reading)
