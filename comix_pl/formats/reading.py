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
    """The options for reading one file.

    An option that is None is detected from the file, which must then allow only one reading.

    Attributes:
        columns: Names, or numbers from 1, in the order of the task's fields.
        header: Whether a row names the columns.
        sheet: A workbook's sheet, by name or by number from 1.
        separator: A key of `SEPARATORS`.
        remembered: By field, the columns that a model was trained on; and its `sheet`. They are
            tried first, and passed over if the file lacks them.
        flags: What this file's command-line flags begin with, for advice. None if it has none.
        label_separator: One of `LABEL_MARKS`, which parts a cell's labels; "rows", if each of a
            text's labels has a row; or "none".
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
    def of(cls, options: Mapping[str, Any], prefix: str = "") -> "Reading":
        """Make a reading from a command's flags or a function's arguments.

        Args:
            options: Their values by name. Names that are not about reading are ignored.
            prefix: What the flags of a command's further file begin with, such as `parallel-`.
                Such a file shares the main file's encoding, and has no label separator.
        """
        key_prefix = prefix.replace("-", "_")
        separator = options.get(f"{key_prefix}separator")
        if separator is not None:
            choose("separator", separator, SEPARATORS)
        columns = options.get(f"{key_prefix}columns")
        if isinstance(columns, str):
            columns = columns.split(",")
        if columns:
            columns = [str(column).strip() for column in columns]
        label_separator = None if prefix else options.get("label_separator")
        if label_separator is not None:
            choices = dict.fromkeys([*LABEL_MARKS, "rows", "none"])
            choose("label separator", label_separator, choices)
        return cls(
            columns=columns,
            encoding=options.get("encoding", "utf-8"),
            header=options.get(f"{key_prefix}header"),
            sheet=options.get(f"{key_prefix}sheet"),
            separator=separator,
            flags=f"--{prefix}",
            label_separator=label_separator,
        )

    @property
    def settings(self) -> dict[str, object]:
        """The options that a user can set, as plain data."""
        names = "columns", "encoding", "header", "sheet", "separator", "label_separator"
        return {name: getattr(self, name) for name in names}

    def without_flags(self) -> "Reading":
        """The reading for a further file that has no flags, and shares only the encoding."""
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
