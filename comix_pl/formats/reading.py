"""What the user, or a model, says about how a file is to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from comix_pl.errors import choose
from comix_pl.types import Name

STDIN = Path("-")
LABEL_MARKS = "|;,#"
SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "none": ""}

# One file, or two that belong together: English and its translation, or texts and their labels.
Files = list[Path]


@dataclass(frozen=True)
class Reading:
    """Whatever is None is found from the file, which must then allow only one reading.

    Attributes:
        columns: Names, or numbers from 1, in the order of the task's fields.
        header: Whether a row names the columns.
        sheet: A workbook's sheet, by name or by number from 1.
        separator: A key of `SEPARATORS`.
        label_separator: One of `LABEL_MARKS`, which parts a cell's labels; "rows", if each of a
            text's labels has a row; or "none".
        remembered: By field, the columns that a model was trained on; and its `sheet`. They are
            tried first, and passed over if the file lacks them.
        flags: What this file's command-line flags begin with, for advice. None if it has none.
    """

    columns: Sequence[str] | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    remembered: Mapping[str, str] = field(default_factory=dict)
    flags: str | None = "--"
    label_separator: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], prefix: str = "") -> "Reading":
        """From flags or arguments by name. Those of a command's further files have a `prefix`."""
        names = "columns", "header", "sheet", "separator"
        columns, header, sheet, separator = (given.get(prefix.replace("-", "_") + n) for n in names)
        if separator is not None:
            choose("separator", separator, SEPARATORS)
        columns = columns.split(",") if isinstance(columns, str) else columns
        columns = columns and [str(column).strip() for column in columns]
        encoding = given.get("encoding", "utf-8")
        if (mark := None if prefix else given.get("label_separator")) is not None:
            choose("label separator", mark, dict.fromkeys([*LABEL_MARKS, "rows", "none"]))
        return cls(columns, encoding, header, sheet, separator, {}, f"--{prefix}", mark)

    @property
    def settings(self) -> dict[str, object]:
        """What the user gave, as plain data."""
        names = "columns", "encoding", "header", "sheet", "separator", "label_separator"
        return {name: getattr(self, name) for name in names}

    def without_flags(self) -> "Reading":
        """For a further file of the same user, to which only the encoding applies."""
        return Reading(encoding=self.encoding, flags=None)


class ReadingArguments(TypedDict, total=False):
    """Where data is found and how it is read, as the flags of the same names say."""

    columns: Sequence[str | int] | None
    header: bool | None
    sheet: str | None
    separator: str | None
    label_separator: str | None
    encoding: str
    data_dir: Name
    mirror: Name | None


def check_names(arguments: Mapping[str, object], allowed: type) -> None:
    """Refuse a keyword argument that the TypedDict `allowed` lacks."""
    for name in arguments:
        choose("argument", name, allowed.__annotations__)
