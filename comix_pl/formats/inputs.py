"""Take inputs from Python: any iterable of texts, of pairs, or of lists of tokens."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, TypeGuard

from comix_pl.errors import ComixError
from comix_pl.formats.records.tables import as_text


def as_inputs(given: object, fields: Sequence[str], takes_tokens: bool = False) -> list[Any]:
    """Strings, or tuples of them. None, NaN and pandas' NA are blank."""
    wanted = f"({', '.join(fields)}) pairs" if len(fields) > 1 else "texts"
    is_table = hasattr(given, "columns") or hasattr(given, "column_names")
    if is_table or isinstance(given, Mapping):
        columns = ", ".join(f"data[{field!r}]" for field in fields)
        raise ComixError(
            f"expected a list of {wanted}, not a {type(given).__name__}: "
            f"pass {f'zip({columns})' if len(fields) > 1 else columns}"
        )
    if not _is_list(given):
        found = "one string" if isinstance(given, str) else type(given).__name__
        raise ComixError(f"expected a list of {wanted}, not {found}")

    def convert(item: object) -> object:
        if len(fields) == 1:
            return list(map(_text, item)) if takes_tokens and _is_list(item) else _text(item)
        if is_missing(item):
            return ("",) * len(fields)
        if not _is_list(item) or len(texts := tuple(map(_text, item))) != len(fields):
            raise ComixError(f"expected a list of {wanted}, but it holds {repr(item)[:60]}")
        return texts

    return list(map(convert, given))


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def is_missing(value: object) -> bool:
    """None, NaN, or one of pandas' marks, told without importing it."""
    is_nan = isinstance(value, Number) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _text(value: object) -> str:
    """A number is its digits, as a spreadsheet's column may hold one among its texts."""
    value = value.as_py() if hasattr(value, "as_py") else value  # from a column of pyarrow's
    if is_missing(value):
        return ""
    if not isinstance(value, str | Number):
        raise ComixError(f"expected a text, but found {repr(value)[:60]}")
    return as_text(str(value))
