"""Read tagged tokens: CoNLL, CoNLL-U, SentiMix's and LinCE's labelled sentences, `word/tag`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.tables import Fault, Row, Table, most, mostly_repeat
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

SUFFIXES = (".conll", ".conllu")
# The line that opens a sentence in SentiMix (`meta`) and LinCE, with its id and perhaps its label.
# `meta` is a Spanish word too, but then a language follows it, and not a number.
_HEADING = re.compile(r" *(?:meta *\t *|# *sent_enum = )(\d+) *(?:\t([^\t]*))?\s*", re.IGNORECASE)
# A line that is surely no token: `# key = value`, or the start of a document or paragraph.
_NOTE = re.compile(r"# *[\w. -]+ = |-DOCSTART-|# new(doc|par)\b")
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
# The id of a CoNLL-U row that is no word: a range of words, or an empty node.
_CONLLU_NON_WORD = re.compile(r"\d+[-.]\d+")
_CONLLU_WORD_COLUMN = 1
_CONLLU_TAG_COLUMN = 3
_ENTITY_TAG = re.compile(r"O|[BIESLU]-\S+")
_WORD_AND_TAG = re.compile(r"(\S+)[/\\]([^\W\d][^\s/\\]*|[^\w\s/\\]+)")

# A sentence's lines of tokens: the number of each, and its cells.
_TokenLines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class _Layout:
    """How a file lays out its lines of tokens.

    Attributes:
        width: How many cells such a line has.
        token: The token's column, from 0.
        tag: The tag's column, or None if the file has no tags.
        has_tabs: Whether tabs separate the cells, and not spaces.
        has_meta: Whether the file begins with `meta`, as SentiMix's do.
    """

    width: int
    token: int
    tag: int | None
    has_tabs: bool
    is_conllu: bool
    has_meta: bool


def read_conll(document: Document, reading: Reading, columns: list[int]) -> Table:
    """Read a file that has a token on each line, as a table with a row for each sentence.

    Args:
        columns: The token's and the tag's columns, from 0. If it is empty, they are detected.
    """
    layout = _detect_layout(document, reading, columns)
    table = Table.of_objects(document.path, _sentences(document, layout))
    table.arranged = True
    for field, column in zip(("tokens", "tags"), columns, strict=False):
        table.chosen[field] = str(column + 1)
    return table


def read_slashed(document: Document) -> Iterator[tuple[str, JsonObject]]:
    """Yield the place and the values of each line, which is a sentence of `word/tag`."""
    for number, line in enumerate(document.lines(), 1):
        tokens = []
        tags = []
        untagged = []
        for word in line.split():
            if match := _WORD_AND_TAG.fullmatch(word):
                tokens.append(match[1])
                tags.append(match[2])
            else:
                tokens.append(word)
                untagged.append(word)
        where = f"{document.path}:{number}"
        if untagged:
            yield where, sentence_values(tokens, Fault(f"{untagged[0]!r} has no /tag"))
        else:
            yield where, sentence_values(tokens, tags) if tokens else {}


def sentence_values(tokens: list[str], tags: list[str] | Fault | None) -> JsonObject:
    """A sentence's `text` for classifiers, and for taggers its `tokens` and any `tags`."""
    text = " ".join(filter(None, map(str.strip, tokens)))
    values: JsonObject = {"text": text, "tokens": tokens}
    if tags is not None:
        values["tags"] = tags
    return values


def announces_itself(document: Document) -> bool:
    """Whether the first line is one that only these formats have."""
    line = document.opening
    return bool(_HEADING.fullmatch(line) or _NOTE.match(line) or _CONLLU_ROW.fullmatch(line))


def has_a_token_per_line(document: Document, schema: Schema) -> bool:
    """Whether a file has the shape of CoNLL, where its name and first line do not say.

    The likelier it is that the lines are texts, the more signs it takes.
    """
    lines = [line for line in document.head if line.strip() and not line.startswith("# ")]
    rows = list(map(_cells, lines))
    if not rows:
        return False
    has_tabs = most("\t" in line.strip() for line in lines)
    if has_tabs and not most(" " not in row[0] and " " not in row[-1] for row in rows):
        return False  # a table of sentences
    runs = groupby(document.head, key=lambda line: bool(line.strip()))
    block_lengths = [len(list(run)) for is_filled, run in runs if is_filled]
    is_in_blocks = len(block_lengths) > 1 and most(length > 1 for length in block_lengths)

    if not schema.by_token:  # the task wants texts
        return schema.takes_lines and has_tabs and is_in_blocks and len(block_lengths) > 2
    if has_tabs:
        return True
    widths = Counter(map(len, rows))
    if not schema.predicting:  # it must have tags, so it is enough that half the lines are alike
        return 2 * max(widths.values()) >= len(rows)

    # A tagger's input may as well be a sentence on each line.
    if most(len(row) > 1 and bool(_ENTITY_TAG.fullmatch(row[-1])) for row in rows):
        return True
    if not is_in_blocks or len(widths) > 1:
        return False
    has_tokens_alone = len(rows[0]) == 1
    return has_tokens_alone or mostly_repeat([row[-1] for row in rows])


def has_slashed_tags(document: Document) -> bool:
    """Whether lines are sentences of `word/tag`. A lone word may be "and/or", or a link."""
    sentences = [line.split() for line in document.head if line.strip()]
    tagged = [words for words in sentences if all(map(_WORD_AND_TAG.fullmatch, words))]
    return 2 * len(tagged) > len(sentences) and any(len(words) > 1 for words in tagged)


def token_rows(document: Document) -> Table:
    """The first lines that hold tokens, to show or to look for a header in."""
    lines = enumerate(document.head, 1)
    rows = (Row(f"{document.path}:{number}", _cells(line)) for number, line in lines)
    return Table(document.path, (row for row in rows if not "".join(row.cells).startswith("#")))


def _detect_layout(document: Document, reading: Reading, columns: list[int]) -> _Layout:
    """Find the layout from the first lines. By default the token is first, and the tag last."""
    lines = list(filter(_is_surely_token_line, document.head))
    rows = list(map(_cells, lines))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda count: (widths[count], count > 1), default=1)
    is_conllu = most(bool(_CONLLU_ROW.fullmatch(line.rstrip())) for line in lines)
    if not reading.columns and max(columns, default=0) >= width:
        columns = []  # a model remembers them from its own files, which were wider

    advice = "Give the token's and the tag's columns with --columns, such as 2,3"
    if columns:
        token = columns[0]
        tag = columns[1] if len(columns) > 1 else None
        if token >= width:
            token_rows(document).ask("there is no such column", advice, reading)
    elif is_conllu:
        token = _CONLLU_WORD_COLUMN
        tag = _CONLLU_TAG_COLUMN
    else:
        token = 0
        tag = width - 1 if width > 1 else None
        if width > 2 and all(row[0].isdecimal() for row in rows):
            token_rows(document).ask("the first column holds numbers, not tokens", advice, reading)
    return _Layout(
        width=width,
        token=token,
        tag=tag if tag is not None and tag < width else None,
        has_tabs=most("\t" in line for line in lines),
        is_conllu=is_conllu,
        has_meta=document.opening.lower().startswith("meta"),
    )


def _is_surely_token_line(line: str) -> bool:
    may_be_comment = line.startswith("# ") or _NOTE.match(line)
    return bool(line.strip()) and not may_be_comment and not _HEADING.fullmatch(line)


def _sentences(document: Document, layout: _Layout) -> Iterator[tuple[str, JsonObject]]:
    """Yield each sentence's place and values, with the id and the label of any heading.

    A heading opens a sentence. So does a blank line, except where `meta` lines do.
    """
    only_headings_open = layout.has_meta and bool(_HEADING.fullmatch(document.opening))
    # What has been read of the current sentence.
    first_line = 0
    heading: dict[str, str] = {}
    token_lines: _TokenLines = []

    def current_sentence() -> tuple[str, JsonObject]:
        return f"{document.path}:{first_line}", _sentence(document, layout, token_lines) | heading

    for number, line in enumerate(document.lines(), 1):
        may_be_heading = only_headings_open or line.startswith("#")
        new_heading = _HEADING.fullmatch(line) if may_be_heading else None
        if new_heading:
            if token_lines or heading:
                yield current_sentence()
            first_line = number
            heading = {"id": new_heading[1]}
            if new_heading[2]:
                heading["label"] = new_heading[2]
            token_lines = []
        elif not line.strip():
            if token_lines and not only_headings_open:
                yield current_sentence()
                first_line = 0
                heading = {}
                token_lines = []
        elif not _is_comment(line, layout):
            cells = _cells(line)
            if not (layout.is_conllu and _CONLLU_NON_WORD.fullmatch(cells[0])):
                first_line = first_line or number
                token_lines.append((number, cells))
    if token_lines or heading:
        yield current_sentence()


def _sentence(document: Document, layout: _Layout, lines: _TokenLines) -> JsonObject:
    """A sentence's values. Its tags are a `Fault` if a line lacks its tag or has another width."""
    tokens = [cells[min(layout.token, len(cells) - 1)] for _, cells in lines]
    if layout.tag is None:
        return sentence_values(tokens, tags=None)
    for number, cells in lines:
        if len(cells) != layout.width or not cells[layout.tag]:
            reason = f"expected a token and its tags in {layout.width} columns, found {cells[:12]}"
            return sentence_values(tokens, Fault(reason, f"{document.path}:{number}"))
    return sentence_values(tokens, [cells[layout.tag] for _, cells in lines])


def _is_comment(line: str, layout: _Layout) -> bool:
    """Whether a line is a comment. A token may be `#` too, but its line is shaped as others are."""
    if _NOTE.match(line):
        return True
    if not line.startswith("# "):
        return False
    has_tabs = "\t" in line
    return has_tabs != layout.has_tabs or len(_cells(line)) != layout.width


def _cells(line: str) -> list[str]:
    """Split at tabs if there are any, so that a token may be blank or hold spaces."""
    line = line.rstrip()
    cells = line.split("\t") if "\t" in line else re.findall("[^ ]+", line)
    return [cell.strip() for cell in cells]
