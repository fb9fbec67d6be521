"""Read dialogues with their summaries."""

from comix_pl.corpora.documents import Document
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Schema, complete, read_aligned_table, read_table
from comix_pl.examples import Translation

DIALOGUE_NAMES = ("dialogue", "dialog", "transcript", "conversation", "source", "text")
_SUMMARIZED = Schema({"dialogue": DIALOGUE_NAMES, "summary": ("summary", "target")})


def read_dialogues(source: Source, reading: Reading) -> list[Translation]:
    """From a table, or from line-aligned files such as GupShup's `.source` and `.target`."""
    if len(source) > 1:
        table = read_aligned_table(source, _SUMMARIZED, reading.encoding)
    else:
        table = read_table(Document.read(source[0], reading.encoding), _SUMMARIZED, reading.columns)
    return [Translation(row["dialogue"], row["summary"]) for row in complete(table, source[0])]
