"""Cut the files that a catalogue set needs out of those that its publisher offers."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import ZipFile

from comix_pl.data.catalogue import Extract
from comix_pl.formats.locales import read_locale
from comix_pl.text.literals import find_literals

# MASSIVE's translators were free to put a local name, place, song or dish in these slots.
_LOCALIZED_SLOT = re.compile(
    r"\[(\w+_name|\w+_author|person|food_type|drink_type|media_type|news_topic|music_album"
    r"|music_genre|transport_agency|time_zone|email_address|podcast_descriptor) :"
)
_FAITHFUL_SLOT = re.compile(r"\[(event|list)_name :")  # which hold common nouns
_NOT_SPEECH = ("<SILENCE>", "api call")
_PLAIN_LITERALS = {None, "script"}  # the kinds of numbers, and of words in the native script


def extract_content(extract: Extract, fetch: Callable[[str], Path]) -> bytes:
    """The bytes of an extract. `fetch` gives the path of a catalogue file."""
    whole = fetch(extract.file)
    if extract.member:
        with ZipFile(whole) as archive:
            return archive.read(extract.member)
    if not extract.english:
        rows = whole.read_bytes().splitlines()
        return b"".join(row.split(b"\t")[extract.column - 1] + b"\n" for row in rows)

    english = fetch(extract.english)
    if extract.recipe == "dialogues":
        pairs = _dialogue_turns(english, whole)
    elif extract.recipe == "android":
        pairs = _app_strings(english, whole)
    else:
        pairs = _massive_requests(english, whole, localized=extract.recipe == "massive_localized")
    objects = ({"source": source, "target": target} for source, target in dict.fromkeys(pairs))
    return "".join(json.dumps(pair, ensure_ascii=False) + "\n" for pair in objects).encode()


def _massive_requests(english: Path, workbook: Path, localized: bool) -> Iterator[tuple[str, str]]:
    """Join MASSIVE's English requests to their translations by id.

    A translator that learned from the `localized` ones would swap names, so they are a set apart.
    """
    from openpyxl import load_workbook

    requests = {row["id"]: row for row in map(json.loads, english.read_bytes().splitlines())}
    _header, *rows = load_workbook(workbook, read_only=True).active.values
    for number, translation, *_ in rows:
        request = requests[str(number)]
        slots = _FAITHFUL_SLOT.sub("", request["annot_utt"])
        if translation and bool(_LOCALIZED_SLOT.search(slots)) == localized:
            yield request["utt"], str(translation)


def _app_strings(english: Path, translated: Path) -> Iterator[tuple[str, str]]:
    """Join two files of Android's strings by key, unless a key has a string for each product.

    Strings with placeholders or markup are left out: a model reads stand-ins in place of those.
    """
    sources, targets = (_plain_strings(path) for path in (english, translated))
    return ((source, targets[key]) for key, source in sources.items() if key in targets)


def _plain_strings(path: Path) -> dict[str, str]:
    strings = read_locale(path).strings
    uses = Counter(key for key, _ in strings)
    plain = {}
    for key, text in strings:
        kinds = {literal.lastgroup for literal in find_literals(text)}
        if uses[key] == 1 and "\n" not in text and kinds <= _PLAIN_LITERALS and text.strip():
            plain[key] = text.strip()
    return plain


def _dialogue_turns(english: Path, translated: Path) -> Iterator[tuple[str, str]]:
    """Pair the speech in two files of numbered lines, each `N user<TAB>system`.

    A line with no tab is a database's answer. Names have underscores in place of spaces.
    """
    sides = (
        path.read_text("utf-8").replace("_", " ").splitlines() for path in (english, translated)
    )
    for lines in zip(*sides, strict=True):
        if all("\t" in line for line in lines):
            turns = (line.partition(" ")[2].split("\t") for line in lines)
            for source, target in zip(*turns, strict=True):
                if not source.startswith(_NOT_SPEECH):
                    yield source.strip(), target.strip()
