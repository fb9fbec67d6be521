"""Language pairs. A pair comes from a YAML file here, from a user's file, or from two codes."""

import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Literal

import yaml

from comix_pl.errors import ComixError
from comix_pl.types import JsonObject

Direction = Literal["to-mixed", "to-english"]
NegationList = Literal["words", "implied", "idle", "either", "insert"]
DEFAULT_PAIR = "hi-en"
_FOR_CHECKS = "negation", "names"  # the fields that only the checks of meaning read
CODE = "[a-z]{2,3}"  # the pattern of a language's code
# A word and its translation mostly share one of these groups. Other tags are never guided.
GROUPS = [
    ["CCONJ", "DET", "INTJ", "NUM", "SCONJ"],
    ["ADJ", "VERB", "AUX", "ADP", "ADV"],
    ["NOUN", "PRON", "PROPN"],
]
MIXING_RATES = {"NOUN": 1.0, "PROPN": 1.0, "ADV": 1.0, "VERB": 1.0}


@dataclass(frozen=True)
class Sets:
    """The data that a pair uses unless told otherwise; docs/guides/pairs.md has the fields."""

    tasks: dict[str, str] = field(default_factory=dict)
    parallel: list[str] = field(default_factory=list)
    lexicon: str | None = None
    languages: str | None = None
    english: dict[str, list[str]] = field(default_factory=dict)
    matrix: dict[str, list[str]] = field(default_factory=dict)
    to_english: str | None = None
    translator: str | None = None
    tagged: list[str] = field(default_factory=list)
    embedded_text: list[str] = field(default_factory=list)
    mixed_text: list[str] = field(default_factory=list)
    respellings: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)

    def only(self, wanted: Callable[[str], bool]) -> "Sets":
        """A copy that keeps only the wanted parallel, lexicon, language and intermediate sets."""

        def if_wanted(name: str | None) -> str | None:
            return name if name and wanted(name) else None

        def wanted_by_task(sets: dict[str, list[str]]) -> dict[str, list[str]]:
            return {task: list(filter(wanted, names)) for task, names in sets.items()}

        return replace(
            self,
            lexicon=if_wanted(self.lexicon),
            languages=if_wanted(self.languages),
            english=wanted_by_task(self.english),
            matrix=wanted_by_task(self.matrix),
            parallel=list(filter(wanted, self.parallel)),
        )


@dataclass(frozen=True, kw_only=True)
class Pair:
    """A matrix language, mixed with an embedded one that the code calls English throughout.

    docs/guides/pairs.md has a definition's fields. `direction` is which way translation goes.
    """

    matrix: str
    embedded: str = "en"
    matrix_name: str
    embedded_name: str
    mixed_name: str
    romanizer: str | None
    stock_tagger: bool = False
    grammar: Literal["hindi"] | None = None
    groups: list[list[str]] = field(default_factory=GROUPS.copy)
    mixing_rates: dict[str, float] = field(default_factory=MIXING_RATES.copy)
    tags: dict[str, str] = field(default_factory=dict)
    negation: dict[NegationList, list[str]] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    sets: Sets = field(default_factory=Sets)
    direction: Direction = "to-mixed"

    @property
    def name(self) -> str:
        return f"{self.matrix}-{self.embedded}"

    @property
    def writes_english(self) -> bool:
        return self.direction == "to-english"

    @property
    def languages(self) -> tuple[str, str]:
        """The codes of a translation's source and target. Mixed text has the matrix language's."""
        if self.writes_english:
            return self.matrix, self.embedded
        return self.embedded, self.matrix

    @property
    def settings(self) -> JsonObject:
        """The fields that a model depends on.

        The data and the direction are left out, since they count through the examples' content.
        """
        left_out = "sets", "tags", "direction", *_FOR_CHECKS
        return {name: value for name, value in asdict(self).items() if name not in left_out}

    @property
    def stored(self) -> JsonObject:
        """The fields that a model's record keeps: its settings, and what predicting needs."""
        return self.settings | {name: getattr(self, name) for name in _FOR_CHECKS}

    def group_of(self, tag: str) -> list[str]:
        """The tags that are compatible with `tag`; none if it belongs to no group."""
        return next((group for group in self.groups if tag in group), [])

    def is_matrix(self, tag: str) -> bool | None:
        """Whether a file's language tag names the matrix language; None if it names neither."""
        language = self.tags.get(tag.lower(), tag.lower())
        if language in (self.embedded, self.embedded_name):
            return False
        if language in (self.matrix, self.matrix_name):
            return True
        return None


def load_pair(name: str | os.PathLike[str], direction: Direction = "to-mixed") -> Pair:
    """Load a language pair.

    Args:
        name: The codes of its languages, as in mr-en, or the path of a user's YAML file.
        direction: Which way translation goes.
    """
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        from comix_pl.text.pairs.definitions import read_definition

        return replace(read_definition(Path(name).expanduser()), direction=direction)
    codes = re.fullmatch(f"(?P<matrix>{CODE})-(?P<embedded>{CODE})", os.fspath(name).lower())
    if not codes or codes["matrix"] in ("en", codes["embedded"]):
        raise ComixError(
            f"unknown language pair {os.fspath(name)!r}: give two language codes with English "
            "last, such as hi-en, or a .yaml file that defines the pair"
        )
    definition: JsonObject = codes.groupdict() | _shipped_definition(codes[0])
    sets = Sets(**definition.pop("sets", {}))
    return Pair(**with_defaults(definition), sets=sets, direction=direction)


def _shipped_definition(name: str) -> JsonObject:
    file = Path(__file__).with_name(f"{name}.yaml")
    return yaml.safe_load(file.read_bytes()) if file.exists() else {}


def stored_pair(name: str, definition: JsonObject, direction: Direction) -> Pair:
    """Rebuild a trained model's pair from its record.

    Args:
        name: The pair's name, as in mr-en.
        definition: Its `Pair.stored`. Fields that `Pair` lacks are ignored.
        direction: Which way translation goes.
    """
    known = {pair_field.name for pair_field in fields(Pair)}
    settings = {key: value for key, value in definition.items() if key in known}
    return replace(load_pair(name, direction), **settings)


def with_defaults(definition: JsonObject) -> JsonObject:
    """Add to a definition the defaults that depend on its languages."""
    matrix = definition["matrix"]
    embedded = definition.get("embedded", "en")
    matrix_name = definition.get("matrix_name", matrix)
    embedded_name = definition.get("embedded_name", "english" if embedded == "en" else embedded)
    defaults = {
        "matrix_name": matrix_name,
        "embedded_name": embedded_name,
        "mixed_name": f"{matrix_name}-{embedded_name}",
        "romanizer": matrix,
    }
    if not all(name in definition for name in _FOR_CHECKS):
        shipped = _shipped_definition(f"{matrix}-{embedded}")
        defaults |= {name: shipped[name] for name in _FOR_CHECKS if name in shipped}
    return defaults | definition
