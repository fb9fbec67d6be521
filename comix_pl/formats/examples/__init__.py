"""Turn a file's records into examples to train on, or into inputs to predict for.

Each other module here defines the `Form` of one kind of example. Two readers take a form:

    Examples        form.read, then form.build on each record; unusable rows are left out
    stream_inputs   form.read, then form.input on each record; unusable rows give blank inputs

Both stop if many rows are unusable, because that usually means that the wrong columns were read.
"""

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
# A record's values, by the names of the schema's fields.
Values = JsonObject

# So many unusable rows are left out, or this share of them if that is more. Beyond, reading stops.
FEW_ROWS = 3
FEW_SHARE = 0.1
_MOST_LISTED = 10  # unusable rows whose places a message gives
_CHUNK = 4096  # rows to predict for at once


@dataclass(frozen=True)
class Form(Generic[Example]):
    """The recipe for reading one kind of example, such as a labelled text, from any file.

    Most forms need only the columns to look for, and a function that makes an example of a row:

        Form(
            schema=Schema({"text": Field("text tweet"), "label": Field("label", role="target")}),
            build=lambda values: Labelled(filled(values, "text"), filled(values, "label")),
        )

    Attributes:
        schema: The example's fields, and the column names that they go by.
        build: Makes an example from one record's values, or raises `Unusable` if they make none.
        read: Reads a source into one record for each example. The default gives a record for each
            row. A form replaces it to join rows, as those of a sentence's tokens, or to amend them.
        input: Makes what a model reads from one record's values, in prediction. It must make a
            blank input from no values. With None, the input is the text of each input field.
        settle: Decides what no single row can tell, such as whether `a|b` is one label or two.
            It is called as `settle(parts, name, reading)` once a whole data set is read, with the
            examples by part and the set's name for messages. It returns the parts as they should
            be, or raises `ComixError`. The default leaves them as they are.
    """

    schema: Schema
    build: Callable[[Values], Example]
    read: Callable[[Files, Schema, Reading], Selection] = read_records
    input: Callable[[Values], Sequence[str]] | None = None
    settle: Callable[[dict[str, list[Example]], str, Reading], dict[str, list[Example]]] = (
        lambda parts, name, reading: parts
    )


AnyForm = Form[Any]


class Examples(Generic[Example]):
    """A source's examples, read as they are asked for, once. Unusable rows are left out.

    Args:
        source: One file, or two that belong together.
        form: The kind of example that it holds.
        reading: What the user said about how to read it.

    Attributes:
        columns: Where the fields were found, for a model to remember.
    """

    def __init__(self, source: Files, form: Form[Example], reading: Reading) -> None:
        self._form = form
        self._reading = reading
        self._selection = form.read(source, form.schema, reading)
        self._faults = _Faults(source[0])
        self.columns = self._selection.columns

    @property
    def unusable(self) -> int:
        """How many rows have been left out so far."""
        return self._faults.count

    def __iter__(self) -> Iterator[Example]:
        faults = self._faults
        row_count = 0
        for record in self._selection.records:
            if record.values:
                row_count += 1
                example = faults.attempt(self._form.build, record)
                if example is not None:
                    yield example
        if not row_count:
            raise ComixError(f"{faults.path}: no examples")
        if faults.are_many(row_count):
            lacks_targets = faults.count == row_count and faults.unlabelled
            self._selection.table.ask(
                faults.describe(row_count),
                "If the wrong columns were read, give --columns; otherwise mend or remove the rows",
                self._reading,
                error=Unlabelled if lacks_targets else ComixError,
            )
        if self.unusable:
            log.warning("%s: %s, and are left out", faults.path, faults.describe(row_count))


class InputRow(NamedTuple):
    """One row of a file that is read for prediction.

    Attributes:
        input: What a model reads: a text, a tuple of texts, or a list of tokens.
        columns: All of the row's cells, by the names of their columns.
        names: The names of all the table's columns.
    """

    input: Any
    columns: Mapping[str, object]
    names: Sequence[str]


def read_inputs(source: Files, form: AnyForm, reading: Reading) -> list[Any]:
    """List what a model reads of each row of a source, as `stream_inputs` finds it."""
    return [row.input for rows in stream_inputs(source, form, reading) for row in rows]


def stream_inputs(source: Files, form: AnyForm, reading: Reading) -> Iterator[list[InputRow]]:
    """Yield every row of a source for prediction, in chunks. Targets are ignored.

    A row that is blank or cannot be read gives a blank input, so that outputs line up.
    """
    schema = form.schema.for_prediction()
    selection = form.read(source, schema, reading)
    faults = _Faults(source[0])

    def input_texts(values: Values) -> str | tuple[str, ...]:
        texts = []
        for name in schema.inputs:
            text = as_text(values.get(name))
            keeps_spaces = selection.table.plain or schema.fields[name].verbatim
            texts.append(text if keeps_spaces else text.strip())
        return tuple(texts) if len(texts) > 1 else texts[0]

    build_input = form.input or input_texts

    def input_row(record: Record) -> InputRow:
        model_input = faults.attempt(build_input, record)
        if model_input is None:
            model_input = build_input({})
        return InputRow(model_input, record.values.get(WHOLE_ROW, {}), selection.names)

    rows = map(input_row, selection.records)
    row_count = 0
    while chunk := list(islice(rows, _CHUNK)):
        is_first_chunk = row_count == 0
        row_count += len(chunk)
        if faults.are_many(row_count):
            advice = "If the wrong columns were read, give --columns or --separator"
            selection.table.ask(faults.describe(row_count), advice, reading)
        if is_first_chunk and row_count > FEW_ROWS:
            is_blank = not any(any(row.input) for row in chunk)
            if is_blank and selection.columns:
                cause = f"the column {next(iter(selection.columns.values()))!r} is empty"
                selection.table.ask(cause, "If it is the wrong one, give --columns", reading)
        yield chunk
    if faults.count:
        log.warning("%s: %s, and count as blank", faults.path, faults.describe(row_count))


class NoTarget(Unusable):
    """A row that has its input, but no label or other target."""


def filled(values: Values, name: str, error: type[Unusable] = Unusable) -> str:
    """Return a field's text without spaces at either end, or raise `error` if it is empty."""
    if text := as_text(values.get(name)).strip():
        return text
    raise error(f"the {name} is empty")


@dataclass
class _Faults:
    """A tally of the rows of a file that could not be used.

    Attributes:
        count: How many there are in all.
        unlabelled: How many of them lack only their target, the skipped ones included.
        skipped: How many of them their labeller passed over.
        places: Where the first few are, by reason.
    """

    path: Path
    count: int = 0
    unlabelled: int = 0
    skipped: int = 0
    places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def attempt(self, build: Callable[[Values], Example], record: Record) -> Example | None:
        """Return what `build` makes of a record. If that is unusable, count it and return None."""
        try:
            return build(record.values)
        except Unusable as error:
            self.count += 1
            self.unlabelled += isinstance(error, NoTarget | Skipped)
            self.skipped += isinstance(error, Skipped)
            if self.count <= _MOST_LISTED:
                self.places[str(error)].append(error.where or record.where)
            return None
        except ComixError as error:
            raise ComixError(f"{record.where}: {error}") from error

    def are_many(self, row_count: int) -> bool:
        """Whether reading should stop: more than a few rows are faulty, or none is usable."""
        most_allowed = max(FEW_ROWS, FEW_SHARE * row_count)
        none_is_usable = row_count > 0 and self.count == row_count
        return self.count - self.skipped > most_allowed or none_is_usable

    def describe(self, row_count: int) -> str:
        listed = [f"{', '.join(places)}: {reason}" for reason, places in self.places.items()]
        if self.count > _MOST_LISTED:
            listed.append(f"and {self.count - _MOST_LISTED} more")
        return f"{self.count} of {row_count} rows cannot be used ({'; '.join(listed)})"
