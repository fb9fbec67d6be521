"""Read a Parquet file's rows as JSON objects would be read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from comix_pl.errors import ComixError


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Numbers become text, or their names where Hugging Face's `ClassLabel` gives them some."""
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            table = pyarrow.parquet.ParquetFile(file)
            names = _class_names(table.schema_arrow.metadata or {})
            for batch in table.iter_batches(1000):
                for row in batch.to_pylist():
                    yield {key: _plain(value, names.get(key)) for key, value in row.items()}
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        reason = getattr(error, "strerror", None) or f"not a Parquet file ({error})"
        raise ComixError(f"{path}: {reason}") from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    match json.loads(metadata.get(b"huggingface", b"null")):
        case {"info": {"features": dict(features)}}:
            return {key: names for key, value in features.items() if (names := _names(value))}
    return {}


def _names(feature: Any) -> dict[int, str]:
    match feature:
        case {"_type": "ClassLabel", "names": list(names)}:
            return {-1: "", **dict(enumerate(names))}  # -1 marks a row that has no label
        case {"feature": inner} | [inner]:
            return _names(inner)
    return {}


def _plain(value: Any, names: dict[int, str] | None) -> Any:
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
            return [_plain(item, names) for item in value]
        case dict():
            return {key: _plain(item, None) for key, item in value.items()}
    return value
