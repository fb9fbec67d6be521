"""Read tagged tokens: CoNLL, CoNLL-U, SentiMix's and LinCE's labelled sentences, `word/tag`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.tables import Fault, Row, Table
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

SUFFIXES = (".conll", ".conllu")
# `meta` is a Spanish word too, but then a language follows it, and not a number.
_HEADING = re.compile(r" *(?:meta *\t *|# *sent_enum = )(\d+) *(?:\t([^\t]*))?\s*", re.IGNORECASE)
_NOTE = re.compile(r"# *[\w. -]+ = |-DOCSTART-|# new(doc|par)\b")
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_ENTITY_TAG = re.compile(r"O|[BIESLU]-\S+")
_WORD_AND_TAG = re.compile(r"(\S+)[/\\]([^\W\d][^\s/\\]*|[^\w\s/\\]+)")


def sentence(tokens: list[str], tags: object) -> JsonObject:
    text = " ".join(filter(None, map(str.strip, tokens)))
    return {"text": text, "tokens": tokens, "tags": tags}


def announces_itself(document: Document) -> bool:
    """Whether the first line is one that only these formats have."""
    line = document.opening
    return bool(_HEADING.fullmatch(line) or _NOTE.match(line) or _CONLLU_ROW.fullmatch(line))


def has_a_token_per_line(document: Document, schema: Schema) -> bool:
    """For a file whose name and first line do not say, whether its shape does."""
    lines = [line for line in document.head if line.strip() and not line.startswith("# ")]
    rows = list(map(_cells, lines))
    if not rows:
        return False
    has_tabs = _most("\t" in line.strip() for line in lines)
    if has_tabs and not _most(" " not in row[0] and " " not in row[-1] for row in rows):
        return False
    runs = groupby(document.head, key=lambda line: bool(line.strip()))
    blocks = [len(list(run)) for filled, run in runs if filled]
    in_blocks = len(blocks) > 1 and _most(length > 1 for length in blocks)
    if not schema.by_token:
        return schema.takes_lines and has_tabs and in_blocks and len(blocks) > 2
    is_even = len(set(map(len, rows))) == 1
    if has_tabs or not schema.predicting:
        return has_tabs or 2 * max(Counter(map(len, rows)).values()) >= len(rows)
    is_tagged = _most(len(row) > 1 and bool(_ENTITY_TAG.fullmatch(row[-1])) for row in rows)
    repeats = 2 * len({row[-1] for row in rows}) <= len(rows)
    return is_tagged or (in_blocks and is_even and (len(rows[0]) == 1 or repeats))


def has_slashed_tags(document: Document) -> bool:
    """Whether lines are sentences of `word/tag`. A lone word may be "and/or", or a link."""
    lines = [words for line in document.head if (words := line.split())]
    tagged = [all(map(_WORD_AND_TAG.fullmatch, words)) for words in lines]
    return _most(tagged) and any(t and len(w) > 1 for t, w in zip(tagged, lines, strict=True))


def read_slashed(document: Document) -> Iterator[tuple[str, JsonObject]]:
    for number, line in enumerate(document.lines(), 1):
        matches = [(word, _WORD_AND_TAG.fullmatch(word)) for word in line.split()]
        tokens = [match[1] if match else word for word, match in matches]
        bare = [Fault(f"{word!r} has no /tag") for word, match in matches if not match]
        tags = bare[0] if bare else [match[2] for _, match in matches if match]
        yield f"{document.path}:{number}", sentence(tokens, tags) if tokens else {}


def _most(facts: Iterable[bool]) -> bool:
    counts = Counter(facts)
    return counts[True] > counts[False]


def token_rows(document: Document) -> Table:
    """The first lines that hold tokens, to show or to look for a header in."""
    rows = (Row(f"{document.path}:{n}", _cells(line)) for n, line in enumerate(document.head, 1))
    return Table(document.path, (row for row in rows if not "".join(row.cells).startswith("#")))


def read_conll(document: Document, reading: Reading, columns: list[int]) -> Table:
    """A row for each sentence. `columns`, if given, are the token's and the tag's, from 0."""
    layout = _layout(document, reading, columns)
    table = Table.of_objects(document.path, _sentences(document, layout))
    table.arranged = True
    if columns:
        table.chosen = dict(zip(("tokens", "tags"), (str(c + 1) for c in columns), strict=False))
    return table


@dataclass(frozen=True)
class _Layout:
    width: int
    token: int
    tag: int | None
    has_tabs: bool
    is_conllu: bool
    has_meta: bool


def _layout(document: Document, reading: Reading, columns: list[int]) -> _Layout:
    lines = [
        line
        for line in document.head
        if line.strip() and not (line.startswith("# ") or _NOTE.match(line))
        if not _HEADING.fullmatch(line)
    ]
    rows = list(map(_cells, lines))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda count: (widths[count], count > 1), default=1)
    is_conllu = _most(bool(_CONLLU_ROW.fullmatch(line.rstrip())) for line in lines)
    if not reading.columns and max(columns, default=0) >= width:  # those of a model's own files
        columns = []
    if max(columns[:1], default=0) >= width or (
        not (columns or is_conllu) and width > 2 and all(row[0].isdecimal() for row in rows)
    ):
        token_rows(document).ask(
            "there is no such column" if columns else "the first column holds numbers, not tokens",
            "Give the token's and the tag's columns with --columns, such as 2,3",
            reading,
        )
    token, tag = [*columns, width][:2] if columns else (1, 3) if is_conllu else (0, width - 1 or 1)
    has_tabs = _most("\t" in line for line in lines)
    has_meta = document.opening.lower().startswith("meta")
    return _Layout(width, token, tag if tag < width else None, has_tabs, is_conllu, has_meta)


def _sentences(document: Document, layout: _Layout) -> Iterator[tuple[str, JsonObject]]:
    """A heading opens a sentence. So does a blank line, except where `meta` lines do."""
    by_heading = layout.has_meta and bool(_HEADING.fullmatch(document.opening))
    start, heading, rows = 0, dict[str, str](), list[tuple[int, list[str]]]()
    for number, line in enumerate(document.lines(), 1):
        found = _HEADING.fullmatch(line) if by_heading or line.startswith("#") else None
        if found or not (by_heading or line.strip()):
            if rows or (found and heading):
                yield f"{document.path}:{start}", _sentence(document, layout, rows) | heading
                start, heading, rows = 0, {}, []
            if found:
                start, heading = number, {"id": found[1]}
                heading |= {"label": found[2]} if found[2] else {}
        elif line.strip() and not _is_comment(line, layout):
            cells = _cells(line)
            if not (layout.is_conllu and re.fullmatch(r"\d+[-.]\d+", cells[0])):  # not a word
                start = start or number
                rows.append((number, cells))
    if rows or heading:
        yield f"{document.path}:{start}", _sentence(document, layout, rows) | heading


def _sentence(document: Document, layout: _Layout, rows: list[tuple[int, list[str]]]) -> JsonObject:
    tokens = [cells[min(layout.token, len(cells) - 1)] for _, cells in rows]
    if layout.tag is None:
        return {name: value for name, value in sentence(tokens, None).items() if name != "tags"}
    for number, cells in rows:
        if len(cells) != layout.width or not cells[layout.tag]:
            reason = f"expected a token and its tags in {layout.width} columns, found {cells[:12]}"
            return sentence(tokens, Fault(reason, f"{document.path}:{number}"))
    return sentence(tokens, [cells[layout.tag] for _, cells in rows])


def _is_comment(line: str, layout: _Layout) -> bool:
    """A token may begin with `#` too, and then its line has the shape of the others."""
    if line[0] not in "#-":
        return False
    is_misshapen = ("\t" in line, len(_cells(line))) != (layout.has_tabs, layout.width)
    return bool(_NOTE.match(line)) or (line.startswith("# ") and is_misshapen)


def _cells(line: str) -> list[str]:
    """Split at tabs if there are any, so that a token may be blank or hold spaces."""
    line = line.rstrip()
    cells = line.split("\t") if "\t" in line else re.findall("[^ ]+", line)
    return [cell.strip() for cell in cells]
