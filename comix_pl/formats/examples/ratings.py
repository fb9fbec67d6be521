"""Read outputs that people have rated, with their references."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from comix_pl.formats.examples import Examples, Form, Values, filled
from comix_pl.formats.examples.texts import ENGLISH_NAMES, SOURCE_NAMES
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Unusable, as_text
from comix_pl.formats.schema import Field, Schema

_FURTHER_REFERENCES = [f"reference{number}" for number in range(2, 10)]
_REFERENCE_NAMES = "reference ref reference1 ref1 target"
_SCHEMA = Schema(
    {
        "hypothesis": Field("hypothesis hyp output prediction hinglish"),
        "rating": Field("rating average_rating score human", holds="other", role="target"),
        "reference": Field(_REFERENCE_NAMES, role="extra"),
        "source": Field(ENGLISH_NAMES, general=SOURCE_NAMES, role="named"),
        **{name: Field(f"{name} ref{name[-1]}", role="named") for name in _FURTHER_REFERENCES},
    }
)
_REFERENCES = Form(
    Schema(
        {
            "source": Field(ENGLISH_NAMES, general=SOURCE_NAMES),
            "reference": Field(f"{_REFERENCE_NAMES} hinglish"),
        }
    ),
    build=lambda values: (filled(values, "source"), filled(values, "reference")),
)


@dataclass(frozen=True)
class Rated:
    """An output, its references, and the rating that people gave it.

    Attributes:
        source: The input if the file has it, and otherwise the first reference.
    """

    source: str
    hypothesis: str
    references: tuple[str, ...]
    rating: float


def read_ratings(path: Path, references: Path | None, reading: Reading) -> list[Rated]:
    """Read a table of rated outputs.

    Args:
        path: The table. It may have references in columns of its own.
        references: A second file, of sources and references. A row gets those of its source too.
        reading: What the user said about how to read the table.
    """
    by_source = defaultdict(list)
    if references:
        for source, text in Examples([references], _REFERENCES, reading.without_flags()):
            by_source[source].append(text)

    def build(values: Values) -> Rated:
        texts = {name: as_text(value).strip() for name, value in values.items()}
        source = texts.get("source", "")
        in_row = [texts[name] for name in ("reference", *_FURTHER_REFERENCES) if texts.get(name)]
        all_references = (*in_row, *by_source.get(source, ()))
        if not all_references:
            raise Unusable("no reference; add a reference column, or --references")
        return Rated(
            source=source or all_references[0],
            hypothesis=texts["hypothesis"],
            references=all_references,
            rating=_parse_rating(texts["rating"]),
        )

    return list(Examples([path], Form(_SCHEMA, build=build), reading))


def _parse_rating(text: str) -> float:
    """Read a finite number, which may have a decimal comma."""
    try:
        rating = float(text.replace(",", "."))
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise Unusable(f"the rating is {text!r}, and not a number")
    return rating
