"""Read text that has no labels, and list the names that a column of text goes by."""

from comix_pl.formats.examples import Form, Values, filled, read_inputs
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records.tables import as_text
from comix_pl.formats.schema import Field, Schema

TEXT_NAMES = "tweet sentence review comment utterance message content"
DIALOGUE_NAMES = "dialogue dialog transcript conversation"
ENGLISH_NAMES = "english en eng en_query"
SOURCE_NAMES = "source src input"
# For prediction, a model that reads one text takes any of these if its own names are absent.
ANY_TEXT = f"text {TEXT_NAMES} {DIALOGUE_NAMES} english en_query {SOURCE_NAMES}"

TEXT = Field("text", general=TEXT_NAMES, borrowed=ANY_TEXT)


def _texts(values: Values) -> list[str]:
    """The texts of a record: one, or several if it has a JSON list, such as a dialogue's turns."""
    cell = values.get("text")
    texts = cell if isinstance(cell, list) else [cell]
    return [as_text(text).strip() for text in texts]


# What follows the text in a table without a header is its label or its translation.
_TEXTS = Form(
    Schema({"text": TEXT, "label": Field("label", holds="other", role="target")}),
    build=lambda values: filled(values, "text"),
    input=_texts,
)


def read_texts(source: Files, reading: Reading) -> list[str]:
    """The texts of a source's first file, without the blank ones."""
    return [text for row in read_inputs(source[:1], _TEXTS, reading) for text in row if text]
