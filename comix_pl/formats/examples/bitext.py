"""A text and what to write for it: translations, parallel text, summaries, and lines to score."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.examples import Tagged, Translation
from comix_pl.formats.examples import Example, Form, NoTarget, Values, filled, read_inputs
from comix_pl.formats.examples.texts import (
    ANY_TEXT,
    DIALOGUE_NAMES,
    ENGLISH_NAMES,
    SOURCE_NAMES,
    TEXT_NAMES,
)
from comix_pl.formats.examples.tokens import checked_tags, stream_treebank
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import read_records
from comix_pl.formats.records.columns import Selection
from comix_pl.formats.records.documents import HEAD, side_by_side
from comix_pl.formats.records.tables import Record, Table, Unusable, as_text
from comix_pl.formats.schema import Field, Schema
from comix_pl.text.pairs import Pair
from comix_pl.text.words import bare_words

_TARGET_NAMES = "target tgt trg translation reference output"
_ENGLISH = Field(ENGLISH_NAMES, SOURCE_NAMES, ANY_TEXT)
_ENGLISH_TARGET = Field(ENGLISH_NAMES, _TARGET_NAMES, role="target")
_ONLY_ENGLISH = frozenset(
    ["and", "of", "you", "what", "it", "was", "that", "for", "my", "are", "with", "have"]
)

Parts = dict[str, list[Translation]]
# A side is plain text, or words with their tags.
Side = str | Tagged


def text_of(side: Side) -> str:
    return side if isinstance(side, str) else " ".join(side.words)


def translations(pair: Pair) -> Form[Translation]:
    """English with its code-mixed rendering. Unnamed, English is first in either direction."""
    fields = {"source": _ENGLISH, "target": _mixed(pair)}
    if pair.writes_english:
        mixed = Field(_mixed(pair).names, SOURCE_NAMES, f"text {TEXT_NAMES}")
        fields = {"target": _ENGLISH_TARGET, "source": mixed}
    form = _bitext(pair, Schema(fields), lambda values: Translation(*map(text_of, _sides(values))))
    return replace(form, settle=_english_targets) if pair.writes_english else form


def _english_targets(parts: Parts, name: str, reading: Reading) -> Parts:
    """Refuse a file whose sources are clearly the more English side."""
    examples = [example for own in parts.values() for example in own[:HEAD]]
    sources, targets = (
        sum(word in _ONLY_ENGLISH for e in examples for word in bare_words(getattr(e, side)))
        for side in ("source", "target")
    )
    if sources > 2 * targets + 3 and not reading.columns:
        raise ComixError(
            f"{name}: the text to translate looks English, and its translation does not. Name the "
            "columns, the English one first, as in --columns 2,1"
        )
    return parts


def parallel_text(pair: Pair) -> Form[tuple[Side, Side]]:
    """English with the matrix language, either of which may have a column of POS tags."""
    matrix = Field(f"{pair.matrix} {pair.matrix_name}", _TARGET_NAMES, role="target")
    fields = {"source": _ENGLISH, "target": matrix}
    for name, side in list(fields.items()):
        names = " ".join(f"{name}_pos" for name in f"{side.names} {side.general}".split())
        fields[f"{name}_pos"] = Field(names, holds="other", role="named")
    return _bitext(pair, Schema(fields), _sides)


SUMMARIES = Form(
    Schema(
        {
            "dialogue": Field(DIALOGUE_NAMES, "source text", ANY_TEXT),
            "summary": Field("summary", "target", role="target"),
        }
    ),
    lambda values: Translation(filled(values, "dialogue"), filled(values, "summary", NoTarget)),
)


RESPELLINGS = Form(
    Schema({"text": Field("text typed"), "normal": Field("normal normalized", role="target")}),
    lambda values: Translation(filled(values, "text"), filled(values, "normal", NoTarget)),
)


def read_outputs(path: Path, pair: Pair, reading: Reading, predicted: bool) -> list[str]:
    """References, or what was `predicted`: a line each, or the target side of a table."""
    target = _ENGLISH_TARGET if pair.writes_english else _mixed(pair)
    wanted = Field(f"{target.names} summary", target.general, "text prediction")
    if predicted:  # a table's target side is more likely its references
        others = f"{wanted.names} target tgt trg translation text"
        wanted = Field("prediction hypothesis hyp model_output output", borrowed=others)
    read = _mixed(pair).names if pair.writes_english else ENGLISH_NAMES
    source = Field(f"{read} {SOURCE_NAMES} {DIALOGUE_NAMES}", role="extra")
    fields = {"source": source, "target": wanted}
    fields = dict(reversed(fields.items())) if pair.writes_english else fields
    form = Form(Schema(fields), lambda values: filled(values, "target"))
    return read_inputs([path], form, reading)


def _mixed(pair: Pair) -> Field:
    names = f"{pair.mixed_name} cs_query code_mixed {pair.matrix}_{pair.embedded}"
    return Field(names, _TARGET_NAMES, role="target")


def _bitext(pair: Pair, schema: Schema, build: Callable[[Values], Example]) -> Form[Example]:
    def read(source: Files, schema: Schema, reading: Reading) -> Selection:
        if source[0].suffix.lower() == ".tmx" and not reading.columns:
            reading = replace(reading, columns=[pair.embedded, pair.matrix])
        if len(source) == 2 and source[0].suffix.lower() == ".conllu":
            return Selection(Table(source[0], iter(())), {}, {}, _treebanks(source, reading))
        return read_records(source, schema, reading)

    return Form(schema, build, read)


def _treebanks(source: Files, reading: Reading) -> Iterator[Record]:
    treebanks = [stream_treebank(path, reading.encoding) for path in source]
    sentences = side_by_side(source, treebanks, Tagged((), ()), "sentences")
    for number, (english, other) in enumerate(sentences, 1):
        yield Record(f"{source[0]}: sentence {number}", {"source": english, "target": other})


def _sides(values: Values) -> tuple[Side, Side]:
    return _side(values, "source", Unusable), _side(values, "target", NoTarget)


def _side(values: Values, name: str, if_empty: type[Unusable]) -> Side:
    if isinstance(values[name], Tagged):
        return values[name]
    text = filled(values, name, if_empty)
    if not (tags := as_text(values.get(f"{name}_pos")).split()):
        return text
    side = Tagged(tuple(text.split()), checked_tags(tags))
    if len(side.words) != len(side.tags):
        raise Unusable(f"{len(side.words)} words but {len(side.tags)} tags")
    return side
