"""Refuse subtitles, logs and the like, so that their times and keys are not taken for text."""

import re

from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Table, mostly_repeat
from comix_pl.formats.schema import Schema

_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"
_TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d+)*\s*(?:[ap]\.?m\.?|Z)?"
# What such a file is, and how some of its lines begin.
_STRUCTURES = {
    "subtitles, with times between the texts": rf"\s*{_TIME}[,.]?\d*\s*-->\s*\d",
    "a chat export or a log, with a date before each text": (
        rf"\W*{_DATE}[,T ]+{_TIME}\s*[]:|-]|\W*\[{_TIME}(?:, {_DATE})?\]|{_DATE}[T ]\d\d:\d\d:\d\d"
    ),
    "a file of strings, with a key before each text": (
        r'msg(?:id|str) "|"[^"]+" *= *"|[a-z]\w*(?:[._]\w+)+ *= *\S'
    ),
}
_LEAST_SHARE = 0.2  # of the lines, since a message or a subtitle may take several
# A label or a name before a text, as in "[billing] ..." and "Asha: ...".
_PREFIX = re.compile(r"\s*(?:\[([\w -]{1,30})\]|([\w.-]{1,20}(?: [\w.-]{1,20}){0,2}):)\s+\S")
_FEWEST_PREFIXED = 4  # lines
_LEAST_PREFIXED_SHARE = 0.9  # of the lines


def refuse_unread_structure(table: Table, schema: Schema, reading: Reading) -> None:
    """Stop if a table whose rows are whole lines has one of the structures above."""
    lines = [row.texts[0] for row in table.head]
    for kind, pattern in _STRUCTURES.items():
        matches = sum(bool(re.match(pattern, line, re.IGNORECASE)) for line in lines)
        if matches and matches >= _LEAST_SHARE * len(lines):
            _ask(table, kind, reading)
    prefixes = [match[1] or match[2] for match in map(_PREFIX.match, lines) if match]
    is_regular = len(prefixes) >= max(_FEWEST_PREFIXED, _LEAST_PREFIXED_SHARE * len(lines))
    takes_speakers = "dialogue" in schema.fields or "target" in schema.inputs
    if is_regular and mostly_repeat(prefixes) and not takes_speakers:
        _ask(table, "lines with a label or a name before each text", reading)


def _ask(table: Table, kind: str, reading: Reading) -> None:
    table.ask(
        f"this looks like {kind}, which comix does not take apart",
        "Save the texts as a table, or one on each line. To have each whole line read as a text "
        "all the same, give --separator none",
        reading,
    )
