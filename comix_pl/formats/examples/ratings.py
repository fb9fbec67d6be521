"""Outputs that people have rated, with their references."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from comix_pl.formats.examples import Examples, Form, Values, filled
from comix_pl.formats.examples.texts import ENGLISH_NAMES, SOURCE_NAMES
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Unusable, as_text
from comix_pl.formats.schema import Field, Schema

_FURTHER = [f"reference{n}" for n in range(2, 10)]
_REFERENCE_NAMES = "reference ref reference1 ref1 target"
_RATED = Schema(
    {
        "hypothesis": Field("hypothesis hyp output prediction hinglish"),
        "rating": Field("rating average_rating score human", holds="other", role="target"),
        "reference": Field(_REFERENCE_NAMES, role="extra"),
        "source": Field(ENGLISH_NAMES, SOURCE_NAMES, role="named"),
        **{name: Field(f"{name} ref{name[-1]}", role="named") for name in _FURTHER},
    }
)
_REFERENCES = Form(
    Schema(
        {
            "source": Field(ENGLISH_NAMES, SOURCE_NAMES),
            "reference": Field(f"{_REFERENCE_NAMES} hinglish"),
        }
    ),
    lambda values: (filled(values, "source"), filled(values, "reference")),
)


@dataclass(frozen=True)
class Rated:
    """`source` is the input if the file has it, and otherwise the first reference."""

    source: str
    hypothesis: str
    references: tuple[str, ...]
    rating: float


def read_ratings(path: Path, references: Path | None, reading: Reading) -> list[Rated]:
    """References are in the table's own columns, or in a second file, by source."""
    by_source = defaultdict(list)
    if references:
        for source, text in Examples([references], _REFERENCES, reading.without_flags()):
            by_source[source].append(text)

    def rated(values: Values) -> Rated:
        texts = {name: as_text(value).strip() for name, value in values.items()}
        own = [texts[name] for name in ("reference", *_FURTHER) if texts.get(name)]
        if not (found := (*own, *by_source.get(texts.get("source", ""), ()))):
            raise Unusable("no reference; add a reference column, or --references")
        source = texts.get("source") or found[0]
        return Rated(source, texts["hypothesis"], found, _number(texts["rating"]))

    return list(Examples([path], Form(_RATED, rated), reading))


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise Unusable(f"the rating is {text!r}, and not a number")
