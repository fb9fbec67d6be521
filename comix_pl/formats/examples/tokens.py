"""Sentences with a tag for each token: from rows of tokens, lists, `word/tag` or spans.

POS-tagged text: CoNLL-U, or a word and its tag on each line.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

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
    unpacked,
)
from comix_pl.formats.schema import Field, Schema, name_key
from comix_pl.text.words import from_utf16, token_spans

log = logging.getLogger(__name__)


BLANK_TOKEN = "_"
_TOKEN_NAMES = "tokens words token word"
_SCHEMA = Schema(
    {
        "tokens": Field(_TOKEN_NAMES, f"text {TEXT_NAMES}", ANY_TEXT, holds="other"),
        "tags": Field(
            "tags ner_tags tag ner_tag ner entities spans labels label entity",
            "lang language langs",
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


def _read(source: Files, schema: Schema, reading: Reading) -> Selection:
    """A record for each sentence, whether a row is a sentence or a token."""
    selection = read_records(source, schema, reading)
    if _has_a_token_per_row(selection):
        if "sentence" not in selection.first:
            _refuse_unnamed_ids(selection, reading)
        records = _sentences(selection.records, "sentence" in selection.first, schema.predicting)
    elif any(_are_spans(unpacked(tags)) for tags in selection.first.get("tags", [])):
        records = _with_spans(selection.records) if not schema.predicting else selection.records
    else:
        return selection
    return replace(selection, records=records)


def _has_a_token_per_row(selection: Selection) -> bool:
    def are_words(name: str) -> bool:
        values = [unpacked(value) for value in selection.first[name] if not is_blank(value)]
        return 2 * sum(isinstance(v, str) and len(v.split()) == 1 for v in values) > len(values)

    if "tokens" not in selection.first or selection.table.plain or not are_words("tokens"):
        return False
    if "tags" in selection.first and not all(map(is_blank, selection.first["tags"])):
        return are_words("tags")
    is_named_so = name_key(selection.columns.get("tokens", "")) in _TOKEN_NAMES.split()
    return is_named_so or "sentence" in selection.first


def _refuse_unnamed_ids(selection: Selection, reading: Reading) -> None:
    """Without blank rows, a column whose values each fill one run of rows may number sentences."""
    rows = selection.table.head[-len(selection.first["tokens"]) :]
    lines = [int(number) for row in rows for number in re.findall(r"\d+$", row.where)]
    if lines and lines[-1] - lines[0] >= len(rows):
        return
    for number, cells in enumerate(zip(*(row.cells for row in rows), strict=False), 1):
        ids = [cell for cell, _ in groupby(filter(None, cells))]
        is_read = list(cells) in selection.first.values()
        if not is_read and 1 < len(ids) == len(set(map(str, ids))) < len(rows):
            selection.table.ask(
                f"column {number} may say which sentence each token is in",
                "Give the columns of the token, the tag and the sentence with --columns",
                reading,
            )


def _sentences(records: Iterable[Record], has_ids: bool, predicting: bool) -> Iterator[Record]:
    """A new id opens a sentence, and an empty one continues it. Without ids, blank rows do."""
    rows: list[Record] = []
    current = None
    for record in records:
        where, values = record
        if values and all(is_blank(values.get(name)) for name in ("tokens", "tags")):
            if not predicting:  # such as a footer
                yield Record(where, {"tokens": Fault("it has no token and no tag")})
            continue
        own = values.get("sentence")
        is_new = not is_blank(own) and own != current
        if rows and (is_new or not (values or has_ids)):
            yield _sentence(rows)
            rows = []
        current = own if is_new else current
        rows += [record] if values else []
    if rows:
        yield _sentence(rows)


def _sentence(rows: list[Record]) -> Record:
    def cell(where: str, value: object, name: str) -> object:
        if name == "tags" and is_blank(value):
            return Fault("the tag is empty", where)
        return replace(value, where=where) if isinstance(value, Fault) else value

    lists = {
        name: [cell(where, values.get(name), name) for where, values in rows]
        for name in ("tokens", "tags")
    }
    is_untagged = all(is_blank(values.get("tags")) for _, values in rows)
    return Record(rows[0].where, lists | ({"tags": ""} if is_untagged else {}))


def _are_spans(tags: object) -> bool:
    return isinstance(tags, list) and any(isinstance(tag, list | dict) for tag in tags)


def _with_spans(records: Iterable[Record]) -> Iterator[Record]:
    """In a file of spans, a text that has none has no entity.

    Tools that run in a browser count an emoji as two characters, as UTF-16 does. A row's spans fall
    on its words in one way of counting, or else the row counts as most of the others do.
    """
    rows = [(record, _utf16_lead(record.values)) for record in records]
    usual = sum(lead for _, lead in rows)
    for (where, values), lead in rows:
        if values:
            spans = [] if is_blank(values["tags"]) else values["tags"]
            values = values | {"spans": spans, "utf16": (lead or usual) > 0}
        yield Record(where, values)


def _utf16_lead(values: Values) -> int:
    """1 if only offsets in UTF-16 fit a row's words, -1 if only those in characters do, or 0."""
    text, listed = values.get("tokens"), unpacked(values.get("tags"))
    if (
        not (isinstance(text, str) and isinstance(listed, list))
        or max(text, default="") <= "\uffff"
    ):
        return 0
    starts, ends = zip(*token_spans(text), strict=True)

    def fits(in_utf16: bool) -> bool:
        try:
            spans = [_span(item, text, in_utf16) for item in listed]
        except Unusable:
            return False
        return all(start in starts and end in ends for start, end, _ in spans)

    return fits(True) - fits(False)


def _tagged_spans(text: str, listed: list[object], in_utf16: bool = False) -> Tokens:
    """The text is cut into words and marks, and wherever a span begins or ends."""
    spans = sorted({_span(item, text, in_utf16) for item in listed})
    if any(first[1] > second[0] for first, second in pairwise(spans)):
        raise Unusable("its spans overlap")
    edges = {edge for start, end, _ in spans for edge in (start, end)}
    tokens, tags, last = [], [], None
    cuts = [e for begin, stop in token_spans(text) for e in edges if begin < e < stop]
    if cuts and not in_utf16 and max(text[: max(cuts)]) > "\uffff":
        raise Unusable("a span cuts a word; its offsets may count an emoji as two characters")
    for begin, stop in token_spans(text):
        for start, end in pairwise([begin, *sorted(e for e in edges if begin < e < stop), stop]):
            span = next((span for span in spans if span[0] <= start < span[1]), None)
            tokens.append(text[start:end])
            tags.append(f"{'I' if span == last else 'B'}-{span[2]}" if span else "O")
            last = span
    return Tokens(tuple(tokens), tuple(tags))


def _span(item: object, text: str, in_utf16: bool) -> tuple[int, int, str]:
    """As doccano, spaCy, Prodigy and Label Studio write one. Offsets count from 0."""
    match item:
        case (
            [start, end, label]
            | {"start": start, "end": end, "label": label}
            | {"start": start, "end": end, "labels": [label]}
            | {"start_offset": start, "end_offset": end, "label": label}
        ) if all(re.fullmatch(r"\d{1,9}", str(edge)) for edge in (start, end)):
            start, end = int(str(start)), int(str(end))
        case _:
            raise Unusable(f"expected a span's start, end and label, found {str(item)[:40]}")
    if in_utf16:
        start, end = from_utf16(text, start), from_utf16(text, end)
    found = text[start:end]
    stated = item.get("text", found) if isinstance(item, dict) else found
    if end > len(text) or not found.strip() or as_text(stated).strip() != found.strip():
        raise Unusable(f"the span from {start} to {end} does not fit the text")
    return start, end, "_".join(as_text(label).split())


def _items(value: object) -> list[str]:
    value = unpacked(value)
    if value is None or isinstance(value, str):
        return as_text(value).split()
    return [as_text(item).strip() for item in as_list(value)]


def _build(values: Values) -> Tokens:
    """A blank token keeps its place and its tag, as `BLANK_TOKEN`."""
    if "spans" in values:
        spans = as_list(unpacked(values["spans"]))
        sentence = _tagged_spans(as_text(values["tokens"]), spans, values["utf16"])
    else:
        tokens = tuple(token or BLANK_TOKEN for token in _items(values["tokens"]))
        sentence = Tokens(tokens, tuple(_items(values["tags"])))
        if values["tags"] == [] and isinstance(values["tokens"], str):  # a text with no span
            sentence = _tagged_spans(values["tokens"], [])
    if not sentence.tokens:
        raise Unusable("it has no tokens")
    if not any(sentence.tags):
        raise NoTarget("it has no tags")
    if len(sentence.tokens) != len(sentence.tags) or not all(sentence.tags):
        raise Unusable(f"{len(sentence.tokens)} tokens and {sum(map(bool, sentence.tags))} tags")
    return sentence


def _input(values: Values) -> str | list[str]:
    """A text, or the tokens that a file has cut it into."""
    value = values.get("tokens")
    tokens = unpacked(value)
    if isinstance(tokens, list) and (value is tokens or all(isinstance(t, str) for t in tokens)):
        return [token or BLANK_TOKEN for token in _items(tokens)]
    return as_text(value)


SENTENCES = Form(_SCHEMA, _build, _read, _input)


def sentences_with(names: str) -> Form[Tokens]:
    """For another sort of tag, whose column has one of these names, or a general one."""
    tags = Field(f"{names} tags tag labels label", holds="other", role="target")
    return replace(SENTENCES, schema=replace(_SCHEMA, fields={**_SCHEMA.fields, "tags": tags}))


def tag_names(tags: set[str], name: str) -> dict[str, str]:
    """Each tag in capitals. Among entity tags OTHER means outside, but not among languages."""
    if all(tag.isdecimal() for tag in tags):
        log.warning("%s: the tags are numbers; entities need names such as B-PER and O", name)
    names = {tag: tag.upper() for tag in tags}
    marks_entities = any(tag.startswith(("B-", "I-")) for tag in names.values())
    return {tag: "O" if marks_entities and new == "OTHER" else new for tag, new in names.items()}


LANGUAGE_TAGS = sentences_with("lid lang language langs languages")


_TAGS = {tag: tag for tag in UPOS}  # so that sentences share these strings


def read_treebank(path: Path, encoding: str = "utf-8") -> list[Tagged]:
    return list(stream_treebank(path, encoding))


def stream_treebank(path: Path, encoding: str) -> Iterator[Tagged]:
    """No sentence is left out, because two treebanks may be aligned sentence by sentence."""
    reading = Reading(encoding=encoding, flags=None)
    for where, values in SENTENCES.read([path], SENTENCES.schema, reading).records:
        try:
            if values:
                sentence = SENTENCES.build(values)
                yield Tagged(sentence.tokens, checked_tags(sentence.tags))
        except Unusable as error:
            raise ComixError(f"{error.where or where}: {error}") from error


def checked_tags(tags: Sequence[str]) -> tuple[str, ...]:
    """Tags in upper case, if all of them are Universal POS tags."""
    try:
        return tuple(map(_TAGS.__getitem__, map(str.upper, tags)))
    except KeyError as error:
        tag = next(tag for tag in tags if tag.upper() not in _TAGS)
        raise Unusable(f"{tag!r} is not a Universal POS tag ({' '.join(UPOS)})") from error
