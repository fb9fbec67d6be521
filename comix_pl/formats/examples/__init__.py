"""Records become examples. Each other module here describes one kind, as a `Form`."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import read_records
from comix_pl.formats.records.columns import WHOLE_ROW, Selection
from comix_pl.formats.records.tables import Record, Skipped, Unlabelled, Unusable, as_text
from comix_pl.formats.schema import Schema
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

Example = TypeVar("Example")
Values = JsonObject

# So many unusable rows are left out, or this share of them if that is more. Beyond, reading stops.
FEW_ROWS, FEW_SHARE = 3, 0.1
_LISTED = 10
_CHUNK = 4096  # rows to predict for at once


@dataclass(frozen=True)
class Form(Generic[Example]):
    """How one kind of example stands in files.

    Attributes:
        build: An example from a record's values. It raises `Unusable` if they make none.
        read: A source's records, one for each example.
        input: What a model reads, from a record's values. By default, the input fields' texts.
        settle: Given a named set's examples by part, what only all of them can tell.
    """

    schema: Schema
    build: Callable[[Values], Example]
    read: Callable[[Files, Schema, Reading], Selection] = read_records
    input: Callable[[Values], Sequence[str]] | None = None
    settle: Callable[[dict[str, list[Example]], str, Reading], dict[str, list[Example]]] = (
        lambda parts, *_: parts
    )


AnyForm = Form[Any]


class Examples(Generic[Example]):
    """A source's examples, read as they are asked for, once. Unusable rows are left out.

    Attributes:
        columns: Where the fields were found, for a model to remember.
    """

    def __init__(self, source: Files, form: Form[Example], reading: Reading) -> None:
        self._form, self._reading = form, reading
        self._selection = form.read(source, form.schema, reading)
        self._faults = _Faults(source[0])
        self.columns = self._selection.columns

    @property
    def unusable(self) -> int:
        """How many rows have been left out so far."""
        return self._faults.count

    def __iter__(self) -> Iterator[Example]:
        faults, rows = self._faults, 0
        for record in self._selection.records:
            if record.values:
                rows += 1
                yield from faults.attempt(self._form.build, record)
        if not rows:
            raise ComixError(f"{faults.path}: no examples")
        if faults.are_many(rows):
            self._selection.table.ask(
                faults.describe(rows),
                "If the wrong columns were read, give --columns; otherwise mend or remove the rows",
                self._reading,
                Unlabelled if faults.count == rows and faults.unlabelled else ComixError,
            )
        if self.unusable:
            log.warning("%s: %s, and are left out", faults.path, faults.describe(rows))


class InputRow(NamedTuple):
    """What a model reads, the row's own `columns`, and the `names` of all its table's."""

    input: Any
    columns: Mapping[str, object]
    names: Sequence[str]


def read_inputs(source: Files, form: AnyForm, reading: Reading) -> list[Any]:
    return [row.input for rows in stream_inputs(source, form, reading) for row in rows]


def stream_inputs(source: Files, form: AnyForm, reading: Reading) -> Iterator[list[InputRow]]:
    """Every row, in chunks. Targets are ignored.

    A row that is blank or cannot be read gives a blank input, so that outputs line up.
    """
    schema = form.schema.for_prediction()
    selection, faults = form.read(source, schema, reading), _Faults(source[0])

    def usual(values: Values) -> str | tuple[str, ...]:
        kept = (selection.table.plain or schema.fields[name].verbatim for name in schema.inputs)
        found = (as_text(values.get(name)) for name in schema.inputs)
        texts = [text if keep else text.strip() for text, keep in zip(found, kept, strict=True)]
        return tuple(texts) if len(texts) > 1 else texts[0]

    build = form.input or usual
    rows = (
        InputRow(
            (faults.attempt(build, record) or [build({})])[0],
            record.values.get(WHOLE_ROW, {}),
            selection.names,
        )
        for record in selection.records
    )
    count = 0
    while chunk := list(islice(rows, _CHUNK)):
        is_first, count = not count, count + len(chunk)
        if faults.are_many(count):
            advice = "If the wrong columns were read, give --columns or --separator"
            selection.table.ask(faults.describe(count), advice, reading)
        is_empty = is_first and count > FEW_ROWS and not any(any(row.input) for row in chunk)
        if is_empty and selection.columns:
            cause = f"the column {next(iter(selection.columns.values()))!r} is empty"
            selection.table.ask(cause, "If it is the wrong one, give --columns", reading)
        yield chunk
    if faults.count:
        log.warning("%s: %s, and count as blank", faults.path, faults.describe(count))


class NoTarget(Unusable):
    """A row that has its input, but no label or other target."""


def filled(values: Values, name: str, error: type[Unusable] = Unusable) -> str:
    """A field's text, without spaces at either end, if it has any."""
    if text := as_text(values.get(name)).strip():
        return text
    raise error(f"the {name} is empty")


@dataclass
class _Faults:
    """The rows of a file that could not be used: the first places, by reason."""

    path: Path
    count: int = 0
    unlabelled: int = 0
    skipped: int = 0
    places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def attempt(self, build: Callable[[Values], Example], record: Record) -> list[Example]:
        """What `build` gives, or nothing."""
        try:
            return [build(record.values)]
        except Unusable as error:
            self.count += 1
            self.unlabelled += isinstance(error, NoTarget | Skipped)
            self.skipped += isinstance(error, Skipped)
            if self.count <= _LISTED:
                self.places[str(error)].append(error.where or record.where)
            return []
        except ComixError as error:
            raise ComixError(f"{record.where}: {error}") from error

    def are_many(self, rows: int) -> bool:
        return self.count - self.skipped > max(FEW_ROWS, FEW_SHARE * rows) or self.count == rows > 0

    def describe(self, rows: int) -> str:
        listed = [f"{', '.join(places)}: {reason}" for reason, places in self.places.items()]
        more = [f"and {self.count - _LISTED} more"] if self.count > _LISTED else []
        return f"{self.count} of {rows} rows cannot be used ({'; '.join(listed + more)})"
