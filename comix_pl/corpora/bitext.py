"""Read English sentences with their translations, in any of the supported forms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from comix_pl.corpora.documents import DEEPEST, Document
from comix_pl.corpora.files import side_by_side, stream_lines
from comix_pl.corpora.sources import ENGLISH_NAMES, Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Schema, stream_table
from comix_pl.corpora.treebanks import checked_tags, stream_treebank
from comix_pl.errors import ComixError
from comix_pl.examples import Tagged
from comix_pl.text.pairs import Pair

TARGET_NAMES = ("target", "tgt", "trg", "translation", "reference", "output")
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

# A side is plain text, or words with their tags.
Side = str | Tagged


def text_of(side: Side) -> str:
    return side if isinstance(side, str) else " ".join(side.words)


def read_bitext(
    source: Source, pair: Pair, mixed: bool, reading: Reading
) -> Iterator[tuple[Side, Side]]:
    """English with its code-mixed rendering if `mixed`, else with the matrix language."""
    if len(source) == 2:
        rows = _aligned(source, reading.encoding)
    elif source[0].suffix.lower() == ".tmx":
        rows = _tmx(source[0], pair.matrix, reading.encoding)
    else:
        rows = _table(source[0], pair, mixed, reading)
    empty = True
    for where, english, other in rows:
        if english and other:
            empty = False
            yield english, other
        elif english or other:
            raise ComixError(f"{where}: the {'translation' if english else 'English'} is empty")
    if empty:
        raise ComixError(f"{source[0]}: no sentence pairs")


def _aligned(source: Source, encoding: str) -> Iterator[tuple[str, Side, Side]]:
    place = f"{source[0]} and {source[1]}"
    if source[0].suffix.lower() == ".conllu":
        treebanks = [stream_treebank(path, encoding) for path in source]
        for first, second in side_by_side(source, treebanks, "sentences"):
            yield place, first, second
    else:
        lines = side_by_side(source, [stream_lines(path, encoding) for path in source])
        for number, (english, other) in enumerate(lines, 1):
            yield f"{place}, line {number}", english.strip(), other.strip()


def _tmx(path: Path, language: str, encoding: str) -> Iterator[tuple[str, Side, Side]]:
    units = (element for element in _elements(path, encoding) if element.tag == "tu")
    for number, unit in enumerate(units, 1):
        texts = {
            variant.get(_XML_LANGUAGE, "").lower().split("-")[0]: "".join(
                segment.itertext()
            ).strip()
            for variant in unit.iter("tuv")
            for segment in variant.iter("seg")
        }
        unit.clear()
        yield f"{path}: unit {number}", texts.get("en", ""), texts.get(language, "")


def _elements(path: Path, encoding: str) -> Iterator[Any]:
    """Each element of an XML file, as soon as it ends."""
    depth = 0
    for event, element in _events(path, encoding):
        depth += 1 if event == "start" else -1
        if depth > DEEPEST:
            raise ComixError(f"{path}: elements may be nested {DEEPEST} deep at most")
        if event == "end":
            yield element


def _events(path: Path, encoding: str) -> Iterator[Any]:
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    try:
        for number, line in enumerate(stream_lines(path, encoding, limited=False)):
            parser.feed(f"\n{line}" if number else line)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except ElementTree.ParseError as error:
        raise ComixError(f"{path}:{error.position[0]}: not TMX ({error})") from error


def _table(
    path: Path, pair: Pair, mixed: bool, reading: Reading
) -> Iterator[tuple[str, Side, Side]]:
    own = (pair.mixed_name, "cs_query", "code_mixed") if mixed else (pair.matrix, pair.matrix_name)
    fields = {"source": ENGLISH_NAMES, "target": (*own, *TARGET_NAMES)}
    tags = {} if mixed else {f"{f}_pos": [f"{n}_pos" for n in names] for f, names in fields.items()}
    if reading.columns and len(reading.columns) != len(fields):
        raise ComixError("--columns takes two names or numbers, English first: en,hinglish or 1,2")
    document = Document.read(path, reading.encoding)
    rows, _ = stream_table(document, Schema(fields, tags), reading.columns)
    for where, row in rows:
        if row:
            english, other = (_side(row[f], row.get(f"{f}_pos", ""), where) for f in fields)
            yield where, english, other


def _side(text: str, tags: str, where: str) -> Side:
    if not tags:
        return text
    side = Tagged(tuple(text.split()), checked_tags(tags.split(), where))
    if len(side.words) != len(side.tags):
        raise ComixError(f"{where}: {len(side.words)} words but {len(side.tags)} tags")
    return side
