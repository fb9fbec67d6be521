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
_LANGUAGE = re.compile(r"\b(\w+[gn]lish|en-[a-z]{2}|[a-z]{2}-latn)\b", re.IGNORECASE)
_SHORT_NAME = re.compile(r"[\w#][\w#()./: -]{0,39}(?<![.])")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def named_fields(cells: Sequence[str], schema: Schema, reading: Reading) -> set[str]:
    """The fields that these cells would name, as a header."""
    given = schema.assign(reading.columns, reading.flags) if reading.columns else reading.remembered
    keys = list(map(name_key, cells))
    own = {n for n, name in given.items() if not name.isdecimal() and name_key(name) in keys}
    taken = [keys.index(name_key(given[name])) for name in own]
    for name in (name for name in schema.fields if name not in own):
        if found := schema.candidates(name, cells, taken):
            own.add(name)
            taken.append(found[0])
    return own & schema.fields.keys()


def find_header(table: Table, schema: Schema, reading: Reading) -> Row | None:
    """The row that names the columns, if there is one."""
    if reading.header is False or not table.head:
        return None
    top = table.head[:HEADER_WITHIN]
    named = [named_fields(row.texts, schema, reading) for row in top]
    best = max(range(len(top)), key=lambda n: (len(named[n]), bool(named[n]) * _filled(top[n])))
    first = next((n for n, row in enumerate(top) if _filled(row) >= _usual_fill(table)), 0)

    if table.plain and reading.header is None:
        is_piped = table.path == STDIN and len(top) > 1
        line = top[0].texts[0]
        is_code = "_" in line and " " not in line and _may_be_header(top[0], top[1:])
        if is_piped and (is_code or (named[0] and not _is_general(line, schema, reading))):
            _ask(table, reading)
        return None
    if len(named[best]) > 1 or (named[best] and _is_header(table, best, reading)):
        return _below_title(table, best)
    if reading.header:
        return _below_title(table, first)
    if named[best] and table.head[best].width == 1 == _usual_fill(table):
        _ask(table, reading, best)  # a lone name, below what may be a title or may be data
    if _may_be_header(table.head[first], table.head[first + 1 :]):
        if reading.columns and not all(map(str.isdecimal, reading.columns)):
            return _below_title(table, first)  # which will be found to lack a name that was given
        _ask(table, reading, first)
    return None


def _is_header(table: Table, number: int, reading: Reading) -> bool:
    """For a row with one known name, which a row of data can have by chance, such as `en`."""
    row, above, below = table.head[number], table.head[:number], table.head[number + 1 :]
    if any(_filled(title) >= _filled(row) for title in above) or _recurs(row, below):
        return False
    given = map(name_key, [*(reading.columns or ()), *reading.remembered.values()])
    is_given = not set(map(name_key, row.texts)).isdisjoint(n for n in given if not n.isdecimal())
    if _filled(row) == 1 < _usual_fill(table):
        return False
    return is_given or _filled(row) > 2 or all(map(_is_short_name, row.texts))


def _is_general(cell: str, schema: Schema, reading: Reading) -> bool:
    sure = [*schema.fields[schema.inputs[0]].names.split(), *reading.remembered.values()]
    return name_key(cell) not in map(name_key, sure)


def _may_be_header(row: Row, below: list[Row]) -> bool:
    """Whether the row is worded as headers are, or is unlike the rest of its columns."""
    cells = [cell for cell in row.texts if cell]
    if cells == [str(number) for number in range(len(cells))] and len(cells) > 1:
        return True  # as pandas writes columns that have no names
    if len(set(cells)) < len(cells) or _recurs(row, below):
        return False
    columns = [
        [other.texts[n] for other in below if n < len(other.cells)] for n in range(row.width)
    ]
    is_odd = any(_is_odd(cell, rest) for cell, rest in zip(row.texts, columns, strict=False))
    known = [[bool(_COLUMN_WORDS.fullmatch(word)) for word in _words(cell)] for cell in cells]
    has_name = any(words and all(words) for words in known)
    if not all(map(_is_short_name, cells)):
        return has_name and is_odd
    is_terse = len(below) >= 10 and all(
        " " not in cell and all(other.count(" ") > 1 for other in rest)
        for cell, rest in zip(row.texts, columns, strict=False)
    )
    is_code = any("_" in cell and any(words) for cell, words in zip(cells, known, strict=True))
    is_code |= any(_LANGUAGE.search(cell) for cell in cells)
    return has_name or is_odd or is_terse or all(map(any, known)) or is_code


def _is_odd(cell: str, column: list[str]) -> bool:
    """A word above numbers, or a lone value above labels that all repeat."""
    counts = Counter(value.casefold() for value in column if value)
    if not cell or not counts:
        return False
    if all(map(_NUMBER.fullmatch, counts)):
        return not _NUMBER.fullmatch(cell)
    return counts.total() >= 6 and min(counts.values()) > 1 and 3 * len(counts) <= counts.total()


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether a cell stands in its column again, as a label does and a column's name does not."""
    own = [cell.casefold() for cell in row.texts]
    others = ([cell.casefold() for cell in other.texts] for other in below)
    return any(
        cell and cell == again
        for other in others
        if other != own
        for cell, again in zip(own, other, strict=False)
    )


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", cell).lower())


def _is_short_name(cell: str) -> bool:
    return not cell or (bool(_SHORT_NAME.fullmatch(cell)) and cell.count(" ") < 3)


def _filled(row: Row) -> int:
    return sum(map(bool, row.texts))


def _usual_fill(table: Table) -> int:
    counts = Counter(map(_filled, table.head))
    return max(counts, key=lambda count: (counts[count], count))


def _below_title(table: Table, number: int) -> Row:
    header = table.head[number]
    if number:
        log.info("%s is the header; what is above it is not read", header.where)
    return header


def _ask(table: Table, reading: Reading, number: int = 0) -> None:
    line = table.head[number].where.rpartition(":")[2]
    table.ask(
        f"line {line} could be a header or could be data",
        "Give --header or --no-header"
        + "; or give the columns' names with --columns" * (not reading.columns),
        reading,
    )
