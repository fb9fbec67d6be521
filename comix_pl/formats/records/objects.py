"""Read the formats whose rows name their own values: JSON, TMX, plain pickles, Parquet and Arrow.

Every reader here yields its rows as JSON objects would be read, each with its place in the file.
"""

import json
import math
import pickle
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO, NoReturn
from xml.etree import ElementTree

from comix_pl.errors import ComixError
from comix_pl.formats.records.conll import sentence_values
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.label_studio import task_values
from comix_pl.formats.records.tables import Fault, Skipped, json_excerpt
from comix_pl.types import JsonObject

DEEPEST = 100  # levels of JSON or XML
# The start of an object, or of a list of objects, up to its first key.
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# SQuAD's nested lists, from the outside in, and what each is a list of.
_SQUAD_LEVELS = {"data": "article", "paragraphs": "paragraph", "qas": "question"}
_PRECOG_FIELDS = 9  # strings for each token: the token first, and its tag last
_PARQUET_BATCH = 1000  # rows

# A place in a file, and the object there. A blank line is an empty object.
Objects = Iterator[tuple[str, JsonObject]]


class Number(str):
    """A JSON number, as it was written."""


def is_json(document: Document) -> bool:
    return bool(_JSON.match(next(document.chunks())))


def read_json(document: Document) -> Objects:
    """Read one JSON value, or one on each line, whatever the file's name. Numbers stay text."""
    if _has_an_object_per_line(document):
        for number, line in enumerate(document.lines(), 1):
            where = f"{document.path}:{number}"
            if line.strip():
                yield where, _require_object(_parse(document, line, number), where)
            else:
                yield where, {}
        return
    text = "".join(document.chunks())
    content = _parse(document, text, first_line=1) if text.strip() else []
    content = _rows_of_pandas_columns(content) or content
    if isinstance(content, list):
        for number, item in enumerate(content, 1):
            where = f"{document.path}: item {number}"
            yield where, _require_object(item, where)
    else:
        where = str(document.path)
        yield where, _require_object(content, where)


def _rows_of_pandas_columns(content: object) -> list[JsonObject]:
    """The rows of what pandas writes by default: for each column, its values by row number.

    Content of any other shape gives no rows.
    """
    if not isinstance(content, dict) or not content:
        return []
    columns = list(content.values())
    if not all(isinstance(column, dict) and "".join(column).isdecimal() for column in columns):
        return []
    return [{name: column.get(row) for name, column in content.items()} for row in columns[0]]


def _has_an_object_per_line(document: Document) -> bool:
    """Whether the first two lines each open an object. With only one line, the suffix decides."""
    if not document.opening.startswith("{") or document.opening == "{":
        return False
    text = ""
    for chunk in document.chunks():
        text = (text + chunk).lstrip()
        if "\n" in chunk:
            after_first_line = text.partition("\n")[2].lstrip()
            if after_first_line:
                return after_first_line.startswith("{")
    return document.suffix == ".jsonl"


def _parse(document: Document, text: str, first_line: int) -> object:
    """Parse JSON that begins on a line of the document. NaN and Infinity become None."""
    try:
        value = json.loads(
            text, parse_int=Number, parse_float=Number, parse_constant=lambda _: None
        )
        has_few_brackets = text.count("[") + text.count("{") <= DEEPEST  # quicker than `_depth`
        if has_few_brackets or _depth(value) <= DEEPEST:
            return value
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ComixError(f"{document.path}:{line}: not JSON ({error.msg})") from error
    except RecursionError:
        pass
    raise ComixError(f"{document.path}:{first_line}: JSON may be nested {DEEPEST} deep at most")


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    children = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, children), default=0)


def _require_object(value: object, where: str) -> JsonObject:
    if not isinstance(value, dict):
        raise ComixError(f"{where}: expected an object with fields, found {json_excerpt(value)}")
    return value


def flattened(objects: Iterable[tuple[str, JsonObject]]) -> Objects:
    """Undo the nesting of SQuAD, of Hugging Face's translation sets and of Label Studio.

    A row that Prodigy's annotator passed over gets a `Fault` for its targets.
    """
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
            case {"is_impossible": True}:  # SQuAD 2.0's question without an answer
                yield where, {"answers": []} | values
            case _:
                yield where, values


def _squad_level(where: str, values: JsonObject) -> Objects:
    """Yield the items one level down in SQuAD. A question takes its paragraph's context."""
    key = next(key for key in _SQUAD_LEVELS if isinstance(values.get(key), list))
    context = {"context": values["context"]} if "context" in values else {}
    for number, item in enumerate(values[key], 1):
        place = f"{where}, {_SQUAD_LEVELS[key]} {number}"
        yield place, context | _require_object(item, place)


def read_tmx(document: Document) -> Objects:
    """Yield each translation unit's texts by language, without the region: `en` for `en-US`."""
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
    """Yield each element of an XML file, as soon as it ends."""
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
    """Read the pickles of two public sets: Precog's tagged tweets, and HinGE's references."""
    with document.open() as file:
        try:
            content = _PlainUnpickler(file, encoding=document.encoding).load()
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise ComixError(f"{document.path}: not a pickle of plain lists ({error})") from error
    items: Iterable[object]
    if isinstance(content, dict):
        items = content.items()
    elif isinstance(content, list):
        items = content
    else:
        items = [None]  # which is refused below, as any item of another shape is
    for number, item in enumerate(items, 1):
        where = f"{document.path}: item {number}"
        match item:
            case (str(source), list(references)):
                for reference in references:
                    yield where, {"source": source, "reference": reference}
            case [*rows] if rows and all(map(_is_precog_token, rows)):
                tokens = [row[0] for row in rows]
                tags = [row[-1] for row in rows]
                yield where, sentence_values(tokens, tags)
            case _:
                raise ComixError(f"{where}: expected a list of tokens, or of references")


def _is_precog_token(token: object) -> bool:
    return isinstance(token, list) and list(map(type, token)) == [str] * _PRECOG_FIELDS


def read_arrow(document: Document) -> Objects:
    """Read the rows of a Parquet or Arrow file.

    Numbers become text, or their names where Hugging Face's `ClassLabel` gives them some.
    """
    import pyarrow

    with document.open() as file:
        try:
            schema, batches = _open_arrow(document, file)
            class_names = _class_names_by_column(schema.metadata or {})
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                values = {
                    column: _as_json_value(value, class_names.get(column))
                    for column, value in row.items()
                }
                yield f"{document.path}: row {number}", values
        except (OSError, ValueError, pyarrow.ArrowException) as error:
            kind = "an Arrow" if document.suffix == ".arrow" else "a Parquet"
            raise ComixError(f"{document.path}: not {kind} file ({error})") from error


def _open_arrow(document: Document, file: BinaryIO) -> tuple[Any, Iterator[Any]]:
    """pyarrow's schema of a Parquet or Arrow file, and its batches of rows."""
    from pyarrow import ipc, parquet

    if document.starts_with(b"ARROW1"):
        table = ipc.open_file(file).read_all()
        return table.schema, table.to_batches()
    if document.suffix == ".arrow":  # as `save_to_disk` writes it
        stream = ipc.open_stream(file)
        return stream.schema, stream
    table = parquet.ParquetFile(file)
    return table.schema_arrow, table.iter_batches(_PARQUET_BATCH)


def _class_names_by_column(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    match json.loads(metadata.get(b"huggingface", b"null")):
        case {"info": {"features": dict(features)}}:
            return {column: _class_names(feature) for column, feature in features.items()}
    return {}


def _class_names(feature: object) -> dict[int, str]:
    """The name of each number of a `ClassLabel`, or of a list of them. Other features have none."""
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            return {-1: "", **dict(enumerate(names))}  # -1 marks a row that has no label
        case {"feature": inner} | [inner]:
            return _class_names(inner)
    return {}


def _as_json_value(value: object, class_names: dict[int, str] | None = None) -> object:
    """Turn the numbers in a value from pyarrow into text, and what is missing into empty text."""
    match value:
        case None:
            return ""
        case bool():
            return value
        case int():
            return (class_names or {}).get(value, str(value))
        case float():  # pandas makes floats of whole numbers in a column with gaps
            return "" if math.isnan(value) else f"{value:.15g}"
        case list():
            return [_as_json_value(item, class_names) for item in value]
        case dict():
            return {key: _as_json_value(item) for key, item in value.items()}
    return value
