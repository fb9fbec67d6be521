"""Read a glossary: a term on each row, and beside it any fixed rendering."""

import re
from collections.abc import Mapping
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.formats.reading import Reading
from comix_pl.formats.records import read_records
from comix_pl.formats.records.tables import Unusable, as_text
from comix_pl.formats.schema import Field, Schema
from comix_pl.text.glossary import Glossary, term_key
from comix_pl.types import Name

# A file, or renderings by term, or a glossary that is read already.
GlossaryLike = Name | Mapping[str, str | None] | Glossary

_SEPARATOR = re.compile("[,;|=]|->")
_SCHEMA = Schema(
    {
        "term": Field("term terms source english en", holds="other"),
        "rendering": Field(
            "rendering translation target hinglish hindi hi", holds="other", role="extra"
        ),
    }
)


def read_glossary(given: GlossaryLike, encoding: str = "utf-8") -> Glossary:
    """Make a glossary of what a user gave. No row of a file is passed over, unless it is empty."""
    if isinstance(given, Glossary):
        return given
    if isinstance(given, Mapping):
        return Glossary(given)
    path = Path(given).expanduser()
    renderings: dict[str, str] = {}
    selection = read_records([path], _SCHEMA, Reading(encoding=encoding, flags=None))
    for where, values in selection.records:
        try:
            term, rendering = (as_text(values.get(name)).strip() for name in _SCHEMA.fields)
        except Unusable as error:
            raise ComixError(f"{where}: {error}") from error
        if "rendering" not in values:  # a line is read whole if only some lines have one
            term, _, rendering = map(str.strip, term.partition("\t"))
            if _SEPARATOR.search(term):
                raise ComixError(
                    f"{where}: {term!r} may be one term, or a term and its rendering. Begin the "
                    'file with the line term,rendering and put "quotes" around a term with a comma'
                )
        if not renderings and term.lower() in ("term", "terms"):  # a list's heading
            continue
        if rendering and not term:
            raise ComixError(f"{where}: there is no term for {rendering!r}")
        if term and renderings.setdefault(term_key(term), rendering) != rendering:
            raise ComixError(f"{where}: {term!r} already has another rendering")
    if not renderings:
        raise ComixError(f"{path}: the glossary has no terms")
    return Glossary(renderings)
