"""Read English sentences with their translations, in any of the supported forms."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from comix_pl.corpora.documents import Document
from comix_pl.corpora.files import read_aligned, read_text
from comix_pl.corpora.sources import ENGLISH_NAMES, Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Schema, read_table
from comix_pl.corpora.treebanks import checked_tags, read_treebank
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
) -> list[tuple[Side, Side]]:
    """English with its code-mixed rendering if `mixed`, else with the matrix language."""
    if len(source) == 2:
        rows = _aligned(source, reading.encoding)
    elif source[0].suffix.lower() == ".tmx":
        rows = _tmx(source[0], pair.matrix, reading.encoding)
    else:
        rows = _table(source[0], pair, mixed, reading)
    sides = []
    for where, english, other in rows:
        if english and other:
            sides.append((english, other))
        elif english or other:
            raise ComixError(f"{where}: the {'translation' if english else 'English'} is empty")
    if not sides:
        raise ComixError(f"{source[0]}: no sentence pairs")
    return sides


def _aligned(source: Source, encoding: str) -> Iterator[tuple[str, Side, Side]]:
    place = f"{source[0]} and {source[1]}"
    if source[0].suffix.lower() == ".conllu":
        first, second = (read_treebank(path, encoding) for path in source)
        if len(first) != len(second):
            raise ComixError(f"{place} have {len(first)} and {len(second)} sentences")
        yield from ((place, *sides) for sides in zip(first, second, strict=True))
    else:
        for line, (english, other) in enumerate(
            zip(*read_aligned(source, encoding), strict=True), 1
        ):
            yield f"{place}, line {line}", english.strip(), other.strip()


def _tmx(path: Path, language: str, encoding: str) -> Iterator[tuple[str, Side, Side]]:
    try:
        root = ElementTree.fromstring(read_text(path, encoding))
    except ElementTree.ParseError as error:
        raise ComixError(f"{path}:{error.position[0]}: not TMX ({error})") from error
    for number, unit in enumerate(root.iter("tu"), 1):
        texts = {
            variant.get(_XML_LANGUAGE, "").lower().split("-")[0]: "".join(
                segment.itertext()
            ).strip()
            for variant in unit.iter("tuv")
            for segment in variant.iter("seg")
        }
        yield f"{path}: unit {number}", texts.get("en", ""), texts.get(language, "")


def _table(
    path: Path, pair: Pair, mixed: bool, reading: Reading
) -> Iterator[tuple[str, Side, Side]]:
    own = (pair.mixed_name, "cs_query", "code_mixed") if mixed else (pair.matrix, pair.matrix_name)
    fields = {"source": ENGLISH_NAMES, "target": (*own, *TARGET_NAMES)}
    tags = {} if mixed else {f"{f}_pos": [f"{n}_pos" for n in names] for f, names in fields.items()}
    if reading.columns and len(reading.columns) != len(fields):
        raise ComixError("--columns takes two names or numbers, English first: en,hinglish or 1,2")
    document = Document.read(path, reading.encoding)
    for where, row in read_table(document, Schema(fields, tags), reading.columns):
        english, other = (_side(row[f], row.get(f"{f}_pos", ""), where) for f in fields)
        yield where, english, other


def _side(text: str, tags: str, where: str) -> Side:
    if not tags:
        return text
    side = Tagged(tuple(text.split()), checked_tags(tags.split(), where))
    if len(side.words) != len(side.tags):
        raise ComixError(f"{where}: {len(side.words)} words but {len(side.tags)} tags")
    return side
