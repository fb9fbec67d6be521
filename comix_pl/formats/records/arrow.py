"""Read the rows of a Parquet or Arrow file as JSON objects would be read."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from comix_pl.errors import ComixError
from comix_pl.formats.records.documents import Document
from comix_pl.jsons import JsonObject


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
