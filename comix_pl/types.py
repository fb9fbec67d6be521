"""Types that many packages share."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

# What is read from JSON or YAML, or written to it.
JsonObject = dict[str, Any]
# A path; or the name of a model, a language pair or a data set.
Name = str | PathLike[str]
# A data set: its name or path; rows, as dicts or tuples; a DataFrame or a `datasets` object; or a
# mapping from the names of its parts to any of these.
Data = Name | Iterable[object]
