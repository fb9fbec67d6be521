"""Data from Python objects. It is saved in the data folder, and then read as any file is."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from comix_pl.atomic import atomic
from comix_pl.data.store import Store
from comix_pl.errors import ComixError, choose
from comix_pl.formats.examples import AnyForm
from comix_pl.formats.inputs import is_missing
from comix_pl.hashing import digest, sha256
from comix_pl.types import Data, JsonObject

_PARTS = {name: name for name in ("train", "validation", "dev", "test")}


def data_name(data: Data, form: AnyForm, store: Store) -> str:
    """Give data a name that it can be read by, saving it first if it is a Python object.

    Args:
        data: A name or a path; or rows or a table, or a mapping of those by part.
        form: The task's form, whose required fields name the values of a row that is a tuple.
        store: The data folder to save in.

    Returns:
        A name or a path as it is; for anything else, the path that it is saved under.
    """
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    has_parts = isinstance(data, Mapping) and "train" in data
    parts = data if isinstance(data, Mapping) and has_parts else {"train": data}
    with TemporaryDirectory() as scratch:
        files = [
            _save(rows, Path(scratch, choose("part", str(part), _PARTS)), form)
            for part, rows in parts.items()
        ]
        checksums = {file.name: sha256(file) for file in files}
        folder = store.prepared / "tables" / digest(checksums)[:16]
        for file in files:
            with atomic(folder / file.name) as draft:
                draft.write_bytes(file.read_bytes())
    return str(folder if has_parts else folder / files[0].name)


def _save(table: Any, stem: Path, form: AnyForm) -> Path:
    """Write one part to a file named `stem` and a suffix, and return its path."""
    is_hugging_face = hasattr(table, "features") and hasattr(table, "to_parquet")
    if is_hugging_face:
        path = stem.with_suffix(".parquet")  # Parquet keeps the names of its classes
        table.to_parquet(path)
        return path
    path = stem.with_suffix(".jsonl")
    with path.open("w", encoding="utf-8") as file:
        for row in _rows(table):
            record = _as_record(row, form.schema.required)
            file.write(json.dumps(record, default=_as_json_value) + "\n")
        if not file.tell():
            raise ComixError("the data has no rows")
    return path


def _rows(table: Any) -> Iterable[object]:
    if hasattr(table, "itertuples"):  # pandas
        names = list(map(str, table.columns))
        if len(set(names)) < len(names):
            raise ComixError(f"two columns of the DataFrame have one name: {', '.join(names)}")
        # A missing value makes pandas hold whole numbers as floats, and 1 would become "1.0".
        rows = table.convert_dtypes().itertuples(index=False)
        return (dict(zip(names, row, strict=True)) for row in rows)
    if isinstance(table, Mapping):  # a list for each column
        is_ragged = len(set(map(len, table.values()))) > 1
        if is_ragged or any(isinstance(column, str) for column in table.values()):
            raise ComixError("a dict of data needs the part train, or a list for each column")
        return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    if not isinstance(table, Iterable) or isinstance(table, str):
        raise ComixError(f"expected rows of data, not a {type(table).__name__}")
    return table.to_pylist() if hasattr(table, "to_pylist") else table


def _as_record(row: object, fields: list[str]) -> JsonObject:
    if isinstance(row, Mapping):
        return {str(name): value for name, value in row.items()}
    if not isinstance(row, tuple | list) or len(row) != len(fields):
        raise ComixError(f"a row is a dict, or ({', '.join(fields)}); found {repr(row)[:60]}")
    return dict(zip(fields, row, strict=True))


def _as_json_value(value: object) -> object:
    """Convert what JSON lacks: NumPy's arrays and numbers, pandas' missing values, dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if is_missing(value) else str(value)
