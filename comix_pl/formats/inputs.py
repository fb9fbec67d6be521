"""Take inputs from Python: any iterable of texts, of pairs, or of lists of tokens."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, TypeGuard

from comix_pl.errors import ComixError
from comix_pl.formats.records.tables import as_text


def as_inputs(items: object, fields: Sequence[str], takes_tokens: bool = False) -> list[Any]:
    """Check what a caller passed as a model's inputs, and make a list of it.

    Args:
        items: The inputs. A table, a mapping and a lone string are refused.
        fields: The names of the texts that make one input.
        takes_tokens: Whether an input of one field may be a list of tokens, which stays a list.

    Returns:
        Strings, or for several fields tuples of them. None, NaN and pandas' NA are blank.
    """
    is_pair = len(fields) > 1
    expected = f"({', '.join(fields)}) pairs" if is_pair else "texts"
    is_table = hasattr(items, "columns") or hasattr(items, "column_names")
    if is_table or isinstance(items, Mapping):
        columns = ", ".join(f"data[{field!r}]" for field in fields)
        advice = f"zip({columns})" if is_pair else columns
        raise ComixError(
            f"expected a list of {expected}, not a {type(items).__name__}: pass {advice}"
        )
    if not _is_list(items):
        actual = "one string" if isinstance(items, str) else type(items).__name__
        raise ComixError(f"expected a list of {expected}, not {actual}")

    def convert(item: object) -> object:
        if len(fields) == 1:
            return list(map(_text, item)) if takes_tokens and _is_list(item) else _text(item)
        if is_missing(item):
            return ("",) * len(fields)
        if _is_list(item):
            texts = tuple(map(_text, item))
            if len(texts) == len(fields):
                return texts
        raise ComixError(f"expected a list of {expected}, but it holds {repr(item)[:60]}")

    return list(map(convert, items))


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN, or pandas' NA or NaT. pandas is not imported to tell."""
    is_nan = isinstance(value, Number) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _text(value: object) -> str:
    """A value as text. A number gives its digits, as a spreadsheet may hold one among its texts."""
    if hasattr(value, "as_py"):  # from a column of pyarrow's
        value = value.as_py()
    if is_missing(value):
        return ""
    if not isinstance(value, str | Number):
        raise ComixError(f"expected a text, but found {repr(value)[:60]}")
    return as_text(str(value))
