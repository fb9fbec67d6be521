"""The fields that a reader wants from a table, and the column names that they go by."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations
from typing import Literal

from comix_pl.errors import ComixError


@dataclass(frozen=True)
class Field:
    """One value of an example, such as its text or its label, and how to find its column.

    Each of the first three attributes is a list of column names, separated by spaces.

    Attributes:
        names: Names that leave no doubt. Of several in one table, the first listed wins.
        general: Names that other things go by too, as `source` may be a text's origin. They count
            only without one of `names`, and two of them in one table are two readings.
        borrowed: Other tasks' names, which count only in a table that has no other running text.
        holds: What the values look like, by which a table without a header is checked.
        role: An `input` is what a model reads, and a `target` what it learns to give. An `extra`
            field is optional. A `named` field is optional too, and is never found by position:
            it needs a header or `--columns`.
        verbatim: Whether spaces at either end are kept.
    """

    names: str
    general: str = ""
    borrowed: str = ""
    holds: Literal["text", "label", "other"] = "text"
    role: Literal["input", "target", "extra", "named"] = "input"
    verbatim: bool = False

    @cached_property
    def compounds(self) -> str:
        """Every name made of two of its names, as `review_text` and `sentiment_label` are."""
        names = f"{self.names} {self.general}".split()
        return " ".join(first + second for first, second in permutations(names, 2))


@dataclass(frozen=True)
class Schema:
    """The fields that make one kind of example, and the layouts that its tables may have.

    Attributes:
        fields: By name, in the order of a table without a header, and of `--columns`.
        predicting: Whether the file is read for prediction, so that targets may be absent.
        by_token: Whether a row may be one token of a sentence.
        by_label: Whether each label may have a column of its own.
    """

    fields: Mapping[str, Field]
    predicting: bool = False
    by_token: bool = False
    by_label: bool = False

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, field in self.fields.items() if field.role in roles]

    @cached_property
    def inputs(self) -> list[str]:
        return self.with_role("input")

    @cached_property
    def required(self) -> list[str]:
        """The fields that a table must have."""
        return self.inputs if self.predicting else self.with_role("input", "target")

    @cached_property
    def positional(self) -> list[str]:
        """The fields that a table without a header may have, in order."""
        return self.with_role("input", "target", "extra")

    @property
    def takes_lines(self) -> bool:
        """Whether only one field is required, so that a whole line can be a row."""
        return len(self.required) == 1

    def for_prediction(self) -> "Schema":
        return replace(self, predicting=True)

    def assign(self, columns: Sequence[str], flags: str | None) -> dict[str, str]:
        """Map each field to its entry of `--columns`. `flags` is `Reading.flags`, for the error."""
        names = self.required if len(columns) == len(self.required) else list(self.fields)
        if not len(self.required) <= len(columns) <= len(self.fields):
            raise ComixError(
                f"{flags or '--'}columns takes a name or a number for each of: "
                + ", ".join(self.required)
            )
        return dict(zip(names, columns, strict=False))

    def candidates(self, name: str, header: Sequence[str], taken: Iterable[int]) -> list[int]:
        """Find the columns that could hold a field, going by their names.

        Args:
            name: The field's name.
            header: The names of the table's columns.
            taken: The columns that other fields have, which are passed over.

        Returns:
            The columns, from 0, that have the best of the field's names which the header has.
            More than one means that the header leaves a doubt.
        """
        field = self.fields[name]
        borrowed = field.borrowed if self.predicting else ""
        best_first = [*field.names.split(), field.general, field.compounds, borrowed]
        free_columns = dict(enumerate(map(name_key, header)))
        for column in taken:
            free_columns.pop(column, None)
        for names in best_first:
            columns = [column for column, key in free_columns.items() if key in name_keys(names)]
            if columns:
                return columns
        return []


def name_key(name: str) -> str:
    """The form in which column names are compared: in one case, without spaces, `_` and `-`."""
    return re.sub(r"[\s_-]+", "", name).casefold()


@cache
def name_keys(names: str) -> frozenset[str]:
    """The `name_key` of each of several names that are separated by spaces."""
    return frozenset(map(name_key, names.split()))
