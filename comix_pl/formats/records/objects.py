"""Read the formats whose rows name their own values: JSON, JSON Lines, TMX and plain pickles.

Read the rows of a Parquet or Arrow file as JSON objects would be read.
"""

import json
import pickle
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO, NoReturn
from xml.etree import ElementTree

from comix_pl.errors import ComixError
from comix_pl.formats.records.conll import sentence
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.label_studio import task_values
from comix_pl.formats.records.tables import Fault, Skipped
from comix_pl.types import JsonObject

DEEPEST = 100  # levels of JSON or XML
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SQUAD_LEVELS = {"data": "article", "paragraphs": "paragraph", "qas": "question"}
_PRECOG_FIELDS = 9

# A place in a file, and the object there. A blank line is an empty object.
Objects = Iterator[tuple[str, JsonObject]]


class Number(str):
    """A JSON number, as it was written."""


def is_json(document: Document) -> bool:
    return bool(_JSON.match(next(document.chunks())))


def read_json(document: Document) -> Objects:
    """One value, or one on each line, whatever the file's name. Numbers are kept as text."""
    if not _has_an_object_per_line(document):
        text = "".join(document.chunks())
        whole = _parse(document, text, 1) if text.strip() else []
        whole = _from_columns(whole) or whole
        if not isinstance(whole, list):
            yield str(document.path), _object(whole, str(document.path))
            return
        for number, item in enumerate(whole, 1):
            yield (where := f"{document.path}: item {number}"), _object(item, where)
        return
    for number, line in enumerate(document.lines(), 1):
        where = f"{document.path}:{number}"
        yield where, _object(_parse(document, line, number), where) if line.strip() else {}


def _from_columns(whole: Any) -> list[JsonObject]:
    """The rows of what pandas writes by default: for each column, its values by row number."""
    columns = list(whole.values()) if isinstance(whole, dict) else []
    if not columns or not all(isinstance(c, dict) and "".join(c).isdecimal() for c in columns):
        return []
    return [{name: column.get(row) for name, column in whole.items()} for row in columns[0]]


def _has_an_object_per_line(document: Document) -> bool:
    if not document.opening.startswith("{") or document.opening == "{":
        return False
    text = ""
    for chunk in document.chunks():
        text = (text + chunk).lstrip()
        if "\n" in chunk and (second := text.partition("\n")[2].lstrip()):
            return second.startswith("{")
    return document.suffix == ".jsonl"


def _parse(document: Document, text: str, line: int) -> object:
    try:
        value = json.loads(
            text, parse_int=Number, parse_float=Number, parse_constant=lambda _: None
        )
        if text.count("[") + text.count("{") <= DEEPEST or _depth(value) <= DEEPEST:
            return value
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        raise ComixError(f"{document.path}:{line}: not JSON ({error.msg})") from error
    except RecursionError:
        pass
    raise ComixError(f"{document.path}:{line}: JSON may be nested {DEEPEST} deep at most")


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _object(value: object, where: str) -> JsonObject:
    if not isinstance(value, dict):
        found = json.dumps(value, ensure_ascii=False, default=str)[:40]
        raise ComixError(f"{where}: expected an object with fields, found {found}")
    return value


def flattened(objects: Iterable[tuple[str, JsonObject]]) -> Objects:
    """Undo the nesting of SQuAD, of Hugging Face's translation sets and of Label Studio."""
    for where, values in objects:
        match values:
            case {"translation": dict(sides)}:
                yield where, sides
            case {"data": dict(data)}:
                yield where, task_values(data, values.get("annotations", []))
            case {"data": list()} | {"paragraphs": list()} | {"qas": list()}:
                yield from flattened(_squad_level(where, values))
            case {"text": _, "answer": "reject" | "ignore" as answer}:  # Prodigy's
                fault = Fault(f"its annotator chose {answer}", error=Skipped)
                yield where, values | dict.fromkeys({"label", "spans"} & values.keys(), fault)
            case {"is_impossible": True}:
                yield where, {"answers": []} | values
            case _:
                yield where, values


def _squad_level(where: str, values: JsonObject) -> Objects:
    """A question takes its paragraph's context."""
    key = next(key for key in _SQUAD_LEVELS if isinstance(values.get(key), list))
    context = {"context": values["context"]} if "context" in values else {}
    for number, item in enumerate(values[key], 1):
        place = f"{where}, {_SQUAD_LEVELS[key]} {number}"
        yield place, context | _object(item, place)


def read_tmx(document: Document) -> Objects:
    """Each unit's text, by language."""
    units = (element for element in _elements(document) if element.tag == "tu")
    for number, unit in enumerate(units, 1):
        texts = {
            variant.get(_XML_LANGUAGE, "").lower().split("-")[0]: "".join(segment.itertext())
            for variant in unit.iter("tuv")
            for segment in variant.iter("seg")
        }
        unit.clear()
        yield f"{document.path}: unit {number}", texts


def _elements(document: Document) -> Iterator[ElementTree.Element]:
    """Each element of an XML file, as soon as it ends."""
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    depth = 0
    try:
        for text in chain(document.chunks(), [None]):
            if text is None:
                parser.close()
            else:
                parser.feed(text)
            for event, element in parser.read_events():
                depth += 1 if event == "start" else -1
                if depth > DEEPEST:
                    raise ComixError(f"{document.path}: XML may be nested {DEEPEST} deep at most")
                if event == "end":
                    yield element
    except ElementTree.ParseError as error:
        raise ComixError(f"{document.path}:{error.position[0]}: not TMX ({error})") from error


class _PlainUnpickler(pickle.Unpickler):
    """Builds lists, dictionaries and strings. It can look nothing up, so it can call nothing."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and loading never runs code")


def read_pickle(document: Document) -> Objects:
    """The pickles of two public sets: Precog's tagged tweets, and HinGE's references by source."""
    with document.open() as file:
        try:
            whole = _PlainUnpickler(file, encoding=document.encoding).load()
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise ComixError(f"{document.path}: not a pickle of plain lists ({error})") from error
    items = whole.items() if isinstance(whole, dict) else whole if type(whole) is list else [None]
    for number, item in enumerate(items, 1):
        where = f"{document.path}: item {number}"
        match item:
            case (str(source), list(references)):
                yield from ((where, {"source": source, "reference": r}) for r in references)
            case [_, *_] if all(map(_is_precog_token, item)):
                yield where, sentence([token[0] for token in item], [token[-1] for token in item])
            case _:
                raise ComixError(f"{where}: expected a list of tokens, or of references")


def _is_precog_token(token: object) -> bool:
    return isinstance(token, list) and list(map(type, token)) == [str] * _PRECOG_FIELDS


def read_arrow(document: Document) -> Iterator[tuple[str, JsonObject]]:
    """Numbers become text, or their names where Hugging Face's `ClassLabel` gives them some."""
    import pyarrow

    with document.open() as file:
        try:
            schema, batches = _batches(document, file)
            names = _class_names(schema.metadata or {})
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                values = {key: plain(value, names.get(key)) for key, value in row.items()}
                yield f"{document.path}: row {number}", values
        except (OSError, ValueError, pyarrow.ArrowException) as error:
            kind = "an Arrow" if document.suffix == ".arrow" else "a Parquet"
            raise ComixError(f"{document.path}: not {kind} file ({error})") from error


def _batches(document: Document, file: BinaryIO) -> tuple[Any, Iterator[Any]]:
    from pyarrow import ipc, parquet

    if document.starts_with(b"ARROW1"):
        table = ipc.open_file(file).read_all()
        return table.schema, table.to_batches()
    if document.suffix == ".arrow":  # as `save_to_disk` writes it
        stream = ipc.open_stream(file)
        return stream.schema, stream
    table = parquet.ParquetFile(file)
    return table.schema_arrow, table.iter_batches(1000)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    match json.loads(metadata.get(b"huggingface", b"null")):
        case {"info": {"features": dict(features)}}:
            return {key: names for key, value in features.items() if (names := _names(value))}
    return {}


def _names(feature: object) -> dict[int, str]:
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            return {-1: "", **dict(enumerate(names))}  # -1 marks a row that has no label
        case {"feature": inner} | [inner]:
            return _names(inner)
    return {}


def plain(value: object, names: dict[int, str] | None = None) -> object:
    match value:
        case None:
            return ""
        case bool():
            return value
        case int():
            return (names or {}).get(value, str(value))
        case float():  # pandas makes floats of whole numbers in a column with gaps
            return "" if value != value else f"{value:.15g}"
        case list():
            return [plain(item, names) for item in value]
        case dict():
            return {key: plain(item) for key, item in value.items()}
    return value
