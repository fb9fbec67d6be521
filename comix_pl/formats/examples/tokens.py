"""Read sentences that have a tag for each token: entities, languages or parts of speech.

A table may have a token on each row, a sentence on each row, or texts with tagged spans. `_read`
gives one record for each sentence in all three cases. CoNLL and `word/tag` files arrive from
`records.conll` with a sentence on each row. A treebank is such a file with Universal POS tags.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from comix_pl.errors import ComixError
from comix_pl.examples import UPOS, Tagged, Tokens
from comix_pl.formats.examples import Form, NoTarget, Values
from comix_pl.formats.examples.texts import ANY_TEXT, TEXT_NAMES
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import read_records
from comix_pl.formats.records.columns import Selection
from comix_pl.formats.records.tables import (
    Fault,
    Record,
    Unusable,
    as_list,
    as_text,
    is_blank,
    most,
    unpacked,
)
from comix_pl.formats.schema import Field, Schema, name_key
from comix_pl.text.words import from_utf16, token_spans

log = logging.getLogger(__name__)

BLANK_TOKEN = "_"
_UPOS_STRINGS = {tag: tag for tag in UPOS}  # so that sentences share these strings
_OFFSET = re.compile(r"\d{1,9}")
_TOKEN_NAMES = "tokens words token word"
_SCHEMA = Schema(
    {
        "tokens": Field(
            _TOKEN_NAMES, general=f"text {TEXT_NAMES}", borrowed=ANY_TEXT, holds="other"
        ),
        "tags": Field(
            "tags ner_tags tag ner_tag ner entities spans labels label entity",
            general="lang language langs",
            holds="other",
            role="target",
        ),
        "sentence": Field(
            "sentence_id sent_id sen_id sentence_no sent_no sentence_number sentence sent "
            "sentence# tweet_id utterance_id",
            holds="other",
            role="named",
        ),
    },
    by_token=True,
)


class _Span(NamedTuple):
    """A tagged part of a text. The offsets count characters from 0."""

    start: int
    end: int
    label: str


def _read(source: Files, schema: Schema, reading: Reading) -> Selection:
    """Read a record for each sentence, whether a row is a sentence or a token."""
    selection = read_records(source, schema, reading)
    if _has_a_token_per_row(selection):
        has_ids = "sentence" in selection.first
        if not has_ids:
            _refuse_unnamed_ids(selection, reading)
        sentences = _group_sentences(selection.records, has_ids, schema.predicting)
        return replace(selection, records=sentences)
    has_spans = any(_are_spans(unpacked(tags)) for tags in selection.first.get("tags", []))
    if has_spans and not schema.predicting:
        return replace(selection, records=_with_spans(selection.records))
    return selection


def _build(values: Values) -> Tokens:
    """Make a sentence of a record. A blank token keeps its place and its tag, as `BLANK_TOKEN`."""
    if "spans" in values:
        spans = as_list(unpacked(values["spans"]))
        sentence = _tag_by_spans(as_text(values["tokens"]), spans, in_utf16=values["utf16"])
    else:
        tokens = tuple(token or BLANK_TOKEN for token in _items(values["tokens"]))
        sentence = Tokens(tokens, tuple(_items(values["tags"])))
        if values["tags"] == [] and isinstance(values["tokens"], str):  # a text with no span
            sentence = _tag_by_spans(values["tokens"], [])
    if not sentence.tokens:
        raise Unusable("it has no tokens")
    if not any(sentence.tags):
        raise NoTarget("it has no tags")
    if len(sentence.tokens) != len(sentence.tags) or not all(sentence.tags):
        raise Unusable(f"{len(sentence.tokens)} tokens and {sum(map(bool, sentence.tags))} tags")
    return sentence


def _input(values: Values) -> str | list[str]:
    """What a tagger reads of a record: the tokens that the file has cut it into, or else a text."""
    cell = values.get("tokens")
    tokens = unpacked(cell)
    if not isinstance(tokens, list):
        return as_text(cell)
    if isinstance(cell, str) and not all(isinstance(token, str) for token in tokens):
        return as_text(cell)  # a text that merely reads as a list
    return [token or BLANK_TOKEN for token in _items(tokens)]


SENTENCES = Form(_SCHEMA, build=_build, read=_read, input=_input)


def sentences_with(names: str) -> Form[Tokens]:
    """The form for another sort of tag, whose column has one of `names`, or a general name."""
    tags = Field(f"{names} tags tag labels label", holds="other", role="target")
    return replace(SENTENCES, schema=replace(_SCHEMA, fields={**_SCHEMA.fields, "tags": tags}))


LANGUAGE_TAGS = sentences_with("lid lang language langs languages")


def tag_names(tags: set[str], name: str) -> dict[str, str]:
    """Map each tag to its capitals. Among entity tags OTHER becomes O, but not among languages.

    Args:
        tags: All the tags of a data set, as it spells them.
        name: The data set's name, for a warning.
    """
    if all(tag.isdecimal() for tag in tags):
        log.warning("%s: the tags are numbers; entities need names such as B-PER and O", name)
    capitals = {tag: tag.upper() for tag in tags}
    if any(tag.startswith(("B-", "I-")) for tag in capitals.values()):
        return {tag: "O" if upper == "OTHER" else upper for tag, upper in capitals.items()}
    return capitals


def read_treebank(path: Path, encoding: str = "utf-8") -> list[Tagged]:
    """Read POS-tagged text: CoNLL-U, or a word and its tag on each line."""
    return list(stream_treebank(path, encoding))


def stream_treebank(path: Path, encoding: str) -> Iterator[Tagged]:
    """Yield a treebank's sentences, and stop at an unusable one.

    No sentence is left out, because two treebanks may be aligned sentence by sentence.
    """
    reading = Reading(encoding=encoding, flags=None)
    for where, values in SENTENCES.read([path], SENTENCES.schema, reading).records:
        try:
            if values:
                sentence = SENTENCES.build(values)
                yield Tagged(sentence.tokens, checked_tags(sentence.tags))
        except Unusable as error:
            raise ComixError(f"{error.where or where}: {error}") from error


def checked_tags(tags: Sequence[str]) -> tuple[str, ...]:
    """Return the tags in upper case, or raise `Unusable` unless all are Universal POS tags."""
    try:
        return tuple(map(_UPOS_STRINGS.__getitem__, map(str.upper, tags)))
    except KeyError as error:
        tag = next(tag for tag in tags if tag.upper() not in _UPOS_STRINGS)
        raise Unusable(f"{tag!r} is not a Universal POS tag ({' '.join(UPOS)})") from error


def _items(cell: object) -> list[str]:
    """The tokens or tags in a cell, which holds a list of them or separates them by spaces."""
    value = unpacked(cell)
    if value is None or isinstance(value, str):
        return as_text(value).split()
    return [as_text(item).strip() for item in as_list(value)]


def _has_a_token_per_row(selection: Selection) -> bool:
    """Whether most tokens and tags are single words. Without tags, the header must say so."""
    first = selection.first
    if "tokens" not in first or selection.table.plain or not _are_single_words(first["tokens"]):
        return False
    if "tags" in first and not all(map(is_blank, first["tags"])):
        return _are_single_words(first["tags"])
    is_named_for_tokens = name_key(selection.columns.get("tokens", "")) in _TOKEN_NAMES.split()
    return is_named_for_tokens or "sentence" in first


def _are_single_words(cells: list[object]) -> bool:
    values = [unpacked(cell) for cell in cells if not is_blank(cell)]
    return most(isinstance(value, str) and len(value.split()) == 1 for value in values)


def _refuse_unnamed_ids(selection: Selection, reading: Reading) -> None:
    """Stop if no blank rows part the sentences, and a column that is not read may number them.

    Such a column has several values, each of which fills one run of rows.
    """
    rows = selection.table.head[-len(selection.first["tokens"]) :]
    line_numbers = [int(number) for row in rows for number in re.findall(r"\d+$", row.where)]
    has_blank_rows = line_numbers and line_numbers[-1] - line_numbers[0] >= len(rows)
    if has_blank_rows:
        return
    columns = zip(*(row.cells for row in rows), strict=False)
    for number, cells in enumerate(columns, 1):
        runs = [cell for cell, _ in groupby(filter(None, cells))]
        no_value_returns = len(runs) == len(set(map(str, runs)))
        is_read = list(cells) in selection.first.values()
        if not is_read and no_value_returns and 1 < len(runs) < len(rows):
            selection.table.ask(
                f"column {number} may say which sentence each token is in",
                "Give the columns of the token, the tag and the sentence with --columns",
                reading,
            )


def _group_sentences(
    records: Iterable[Record], has_ids: bool, predicting: bool
) -> Iterator[Record]:
    """Join the records of tokens into one for each sentence.

    A new id opens a sentence, and an empty id continues it. Without ids, a blank row ends one.
    """
    rows: list[Record] = []
    current_id = None
    for record in records:
        where, values = record
        if not values:
            if rows and not has_ids:
                yield _join_tokens(rows)
                rows = []
            continue
        if is_blank(values.get("tokens")) and is_blank(values.get("tags")):
            if not predicting:  # such as a footer
                yield Record(where, {"tokens": Fault("it has no token and no tag")})
            continue
        sentence_id = values.get("sentence")
        if not is_blank(sentence_id) and sentence_id != current_id:
            current_id = sentence_id
            if rows:
                yield _join_tokens(rows)
                rows = []
        rows.append(record)
    if rows:
        yield _join_tokens(rows)


def _join_tokens(rows: list[Record]) -> Record:
    """Make one record of a sentence's rows. A fault among them keeps the place of its row."""
    tokens = []
    tags = []
    for where, values in rows:
        tag = values.get("tags")
        tokens.append(_placed(values.get("tokens"), where))
        tags.append(Fault("the tag is empty", where) if is_blank(tag) else _placed(tag, where))
    is_untagged = all(is_blank(row.values.get("tags")) for row in rows)
    return Record(rows[0].where, {"tokens": tokens, "tags": "" if is_untagged else tags})


def _placed(value: object, where: str) -> object:
    return replace(value, where=where) if isinstance(value, Fault) else value


def _are_spans(tags: object) -> bool:
    return isinstance(tags, list) and any(isinstance(tag, list | dict) for tag in tags)


def _with_spans(records: Iterable[Record]) -> Iterator[Record]:
    """Add to each record its `spans`, and under `utf16` how their offsets count.

    In a file of spans, a text that has none has no entity.

    Tools that run in a browser count an emoji as two characters, as UTF-16 does. A row's spans fall
    on its words in one way of counting, or else the row counts as most of the others do.
    """
    voted = [(record, _utf16_vote(record.values)) for record in records]
    majority = sum(vote for _, vote in voted)
    for (where, values), vote in voted:
        if values:
            spans = [] if is_blank(values["tags"]) else values["tags"]
            values = values | {"spans": spans, "utf16": (vote or majority) > 0}
        yield Record(where, values)


def _utf16_vote(values: Values) -> int:
    """1 if only offsets in UTF-16 fit a row's words, -1 if only those in characters do, or 0."""
    text = values.get("tokens")
    items = unpacked(values.get("tags"))
    if not (isinstance(text, str) and isinstance(items, list) and _is_longer_in_utf16(text)):
        return 0
    word_starts, word_ends = zip(*token_spans(text), strict=True)

    def fits(in_utf16: bool) -> bool:
        try:
            spans = [_parse_span(item, text, in_utf16) for item in items]
        except Unusable:
            return False
        return all(span.start in word_starts and span.end in word_ends for span in spans)

    return int(fits(in_utf16=True)) - int(fits(in_utf16=False))


def _is_longer_in_utf16(text: str) -> bool:
    """Whether a text has an emoji, or another character that UTF-16 counts as two."""
    return max(text, default="") > "\uffff"


def _tag_by_spans(text: str, items: list[object], in_utf16: bool = False) -> Tokens:
    """Cut a text into words and marks, and wherever a span begins or ends, and tag the pieces."""
    spans = sorted({_parse_span(item, text, in_utf16) for item in items})
    if any(first.end > second.start for first, second in pairwise(spans)):
        raise Unusable("its spans overlap")
    edges = {edge for span in spans for edge in (span.start, span.end)}

    pieces: list[tuple[int, int]] = []
    for word_start, word_end in token_spans(text):
        cuts = sorted(edge for edge in edges if word_start < edge < word_end)
        if cuts and not in_utf16 and _is_longer_in_utf16(text[: cuts[-1]]):
            raise Unusable("a span cuts a word; its offsets may count an emoji as two characters")
        pieces += pairwise([word_start, *cuts, word_end])

    tags = []
    previous_span = None
    for start, _ in pieces:
        span = next((span for span in spans if span.start <= start < span.end), None)
        if span is None:
            tags.append("O")
        elif span == previous_span:
            tags.append(f"I-{span.label}")
        else:
            tags.append(f"B-{span.label}")
        previous_span = span
    return Tokens(tuple(text[start:end] for start, end in pieces), tuple(tags))


def _parse_span(item: object, text: str, in_utf16: bool) -> _Span:
    """Read a span as doccano, spaCy, Prodigy or Label Studio writes it, and check that it fits."""
    match item:
        case (
            [start, end, label]
            | {"start": start, "end": end, "label": label}
            | {"start": start, "end": end, "labels": [label]}
            | {"start_offset": start, "end_offset": end, "label": label}
        ) if _OFFSET.fullmatch(str(start)) and _OFFSET.fullmatch(str(end)):
            start = int(str(start))
            end = int(str(end))
        case _:
            raise Unusable(f"expected a span's start, end and label, found {str(item)[:40]}")
    if in_utf16:
        start = from_utf16(text, start)
        end = from_utf16(text, end)
    covered = text[start:end]
    stated = item.get("text", covered) if isinstance(item, dict) else covered
    if end > len(text) or not covered.strip() or as_text(stated).strip() != covered.strip():
        raise Unusable(f"the span from {start} to {end} does not fit the text")
    return _Span(start, end, "_".join(as_text(label).split()))
