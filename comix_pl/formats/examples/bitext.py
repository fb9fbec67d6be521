"""Read texts with what to write for them: translations, summaries, and outputs to score."""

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
_ENGLISH = Field(ENGLISH_NAMES, general=SOURCE_NAMES, borrowed=ANY_TEXT)
_ENGLISH_TARGET = Field(ENGLISH_NAMES, general=_TARGET_NAMES, role="target")
# Common words by which the English side of a file is told from the code-mixed side.
_ONLY_ENGLISH = frozenset(
    ["and", "of", "you", "what", "it", "was", "that", "for", "my", "are", "with", "have"]
)

Parts = dict[str, list[Translation]]
# A side is plain text, or words with their tags.
Side = str | Tagged

SUMMARIES = Form(
    Schema(
        {
            "dialogue": Field(DIALOGUE_NAMES, general="source text", borrowed=ANY_TEXT),
            "summary": Field("summary", general="target", role="target"),
        }
    ),
    build=lambda values: Translation(
        filled(values, "dialogue"), filled(values, "summary", NoTarget)
    ),
)
# Texts as they were typed, each with its normal spelling.
RESPELLINGS = Form(
    Schema({"text": Field("text typed"), "normal": Field("normal normalized", role="target")}),
    build=lambda values: Translation(filled(values, "text"), filled(values, "normal", NoTarget)),
)


def translations(pair: Pair) -> Form[Translation]:
    """The form of English with its code-mixed rendering, in the pair's direction.

    In a table without a header, English is the first column in either direction.
    """
    if not pair.writes_english:
        schema = Schema({"source": _ENGLISH, "target": _mixed_target(pair)})
        return _bitext_form(pair, schema, _build_translation)
    mixed = Field(_mixed_target(pair).names, general=SOURCE_NAMES, borrowed=f"text {TEXT_NAMES}")
    schema = Schema({"target": _ENGLISH_TARGET, "source": mixed})
    return replace(_bitext_form(pair, schema, _build_translation), settle=_require_english_targets)


def parallel_text(pair: Pair) -> Form[tuple[Side, Side]]:
    """The form of English with the matrix language. Either may have a column of POS tags."""
    general_names = f"{_TARGET_NAMES} {pair.mixed_name}"
    matrix = Field(f"{pair.matrix} {pair.matrix_name}", general=general_names, role="target")
    fields = {
        "source": _ENGLISH,
        "target": matrix,
        "source_pos": _pos_field(_ENGLISH),
        "target_pos": _pos_field(matrix),
    }
    return _bitext_form(pair, Schema(fields), _sides)


def read_outputs(path: Path, pair: Pair, reading: Reading, predicted: bool) -> list[str]:
    """Read the texts to score: one on each line, or the target side of a table.

    Args:
        path: The file, or `-` for standard input.
        pair: Its languages' names say which column is the target side.
        reading: What the user said about how to read the file.
        predicted: Whether they are a model's outputs, and not references.
    """
    side = _ENGLISH_TARGET if pair.writes_english else _mixed_target(pair)
    if predicted:  # a table's target side is more likely its references, so it comes last
        target = Field(
            "prediction hypothesis hyp model_output output",
            borrowed=f"{side.names} summary target tgt trg translation text",
        )
    else:
        target = Field(f"{side.names} summary", general=side.general, borrowed="text prediction")
    source_names = _mixed_target(pair).names if pair.writes_english else ENGLISH_NAMES
    source = Field(f"{source_names} {SOURCE_NAMES} {DIALOGUE_NAMES}", role="extra")
    if pair.writes_english:  # without a header, English is the first column
        fields = {"target": target, "source": source}
    else:
        fields = {"source": source, "target": target}
    form = Form(Schema(fields), build=lambda values: filled(values, "target"))
    return read_inputs([path], form, reading)


def text_of(side: Side) -> str:
    return side if isinstance(side, str) else " ".join(side.words)


def _require_english_targets(parts: Parts, name: str, reading: Reading) -> Parts:
    """Refuse a file whose sources are clearly the more English side."""
    sample = [example for examples in parts.values() for example in examples[:HEAD]]
    in_sources = sum(_count_english_words(example.source) for example in sample)
    in_targets = sum(_count_english_words(example.target) for example in sample)
    sources_look_english = in_sources > 2 * in_targets + 3
    if sources_look_english and not reading.columns:
        raise ComixError(
            f"{name}: the text to translate looks English, and its translation does not. Name the "
            "columns, the English one first, as in --columns 2,1"
        )
    return parts


def _count_english_words(text: str) -> int:
    return sum(word in _ONLY_ENGLISH for word in bare_words(text))


def _mixed_target(pair: Pair) -> Field:
    """The field of the code-mixed side, as a target."""
    names = f"{pair.mixed_name} cs_query code_mixed {pair.matrix}_{pair.embedded}"
    return Field(names, general=_TARGET_NAMES, role="target")


def _pos_field(side: Field) -> Field:
    """The field of a side's POS tags. Its names are the side's with `_pos`, as `english_pos` is."""
    names = " ".join(f"{name}_pos" for name in f"{side.names} {side.general}".split())
    return Field(names, holds="other", role="named")


def _bitext_form(pair: Pair, schema: Schema, build: Callable[[Values], Example]) -> Form[Example]:
    """A form that also reads the pair's languages from a TMX file, and two aligned treebanks."""

    def read(source: Files, schema: Schema, reading: Reading) -> Selection:
        suffix = source[0].suffix.lower()
        if suffix == ".tmx" and not reading.columns:
            reading = replace(reading, columns=[pair.embedded, pair.matrix])
        if suffix == ".conllu" and len(source) == 2:
            no_table = Table(source[0], rows=iter(()))
            records = _aligned_treebanks(source, reading)
            return Selection(no_table, columns={}, first={}, records=records)
        return read_records(source, schema, reading)

    return Form(schema, build=build, read=read)


def _aligned_treebanks(source: Files, reading: Reading) -> Iterator[Record]:
    treebanks = [stream_treebank(path, reading.encoding) for path in source]
    sentences = side_by_side(source, treebanks, blank=Tagged((), ()), unit="sentences")
    for number, (english, other) in enumerate(sentences, 1):
        yield Record(f"{source[0]}: sentence {number}", {"source": english, "target": other})


def _build_translation(values: Values) -> Translation:
    source, target = _sides(values)
    return Translation(text_of(source), text_of(target))


def _sides(values: Values) -> tuple[Side, Side]:
    return _side(values, "source", if_empty=Unusable), _side(values, "target", if_empty=NoTarget)


def _side(values: Values, name: str, if_empty: type[Unusable]) -> Side:
    """One side of a record: tagged words if the record has tags for it, or else its text."""
    if isinstance(values[name], Tagged):
        return values[name]
    text = filled(values, name, if_empty)
    tags = as_text(values.get(f"{name}_pos")).split()
    if not tags:
        return text
    side = Tagged(tuple(text.split()), checked_tags(tags))
    if len(side.words) != len(side.tags):
        raise Unusable(f"{len(side.words)} words but {len(side.tags)} tags")
    return side
