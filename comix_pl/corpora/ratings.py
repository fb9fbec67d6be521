"""Read outputs that people have rated, with their references."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from comix_pl.corpora.documents import Document
from comix_pl.corpora.pickles import read_plain_pickle
from comix_pl.corpora.sources import ENGLISH_NAMES, Reading
from comix_pl.corpora.tables import Schema, complete, read_table
from comix_pl.errors import ComixError

_MOST_REFERENCES = 9
_REFERENCE = ("reference", "ref", "reference1", "ref1", "target")
_FURTHER = {f"reference{n}": (f"reference{n}", f"ref{n}") for n in range(2, _MOST_REFERENCES + 1)}
_RATED = Schema(
    {
        "hypothesis": ("hypothesis", "hyp", "output", "prediction", "hinglish"),
        "rating": ("rating", "average rating", "score", "human"),
    },
    {"reference": _REFERENCE, "source": ENGLISH_NAMES, **_FURTHER},
    spare=1,
)
_REFERENCES = Schema({"source": ENGLISH_NAMES, "reference": (*_REFERENCE, "hinglish")})


@dataclass(frozen=True)
class Rated:
    """`source` is the input if the file has it, and otherwise the first reference."""

    source: str
    hypothesis: str
    references: tuple[str, ...]
    rating: float


def read_ratings(path: Path, references: Path | None, reading: Reading) -> list[Rated]:
    """References are in the table's own columns, or in a second file, by source."""
    by_source = _references(references, reading.encoding) if references else {}
    rated = []
    for where, row in read_table(Document.read(path, reading.encoding), _RATED, reading.columns):
        own = [row[name] for name in ("reference", *_FURTHER) if row.get(name)]
        if not (found := (*own, *by_source.get(row.get("source", ""), ()))):
            raise ComixError(f"{where}: no reference; add a reference column, or --references")
        rating = _number(row["rating"], where)
        rated.append(Rated(row.get("source") or found[0], row["hypothesis"], found, rating))
    return rated


def _number(text: str, where: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise ComixError(f"{where}: the rating is {text!r}, and not a number")


def _references(path: Path, encoding: str) -> dict[str, list[str]]:
    """From a table with a row for each reference, or from HinGE's pickle."""
    if path.suffix.lower() == ".pkl":
        try:
            listed = read_plain_pickle(path, encoding).items()
            rows = [(source.strip(), text.strip()) for source, texts in listed for text in texts]
        except (AttributeError, TypeError) as error:
            raise ComixError(f"{path}: expected a list of references for each source") from error
    else:
        table = read_table(Document.read(path, encoding), _REFERENCES)
        rows = [(row["source"], row["reference"]) for row in complete(table, path)]
    references = defaultdict(list)
    for source, text in rows:
        references[source].append(text)
    return references
