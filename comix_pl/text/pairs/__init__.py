"""Language pairs: a YAML file beside this module, a user's own file, or just two language codes."""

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
DEFAULT_PAIR = "hi-en"
CODE = "[a-z]{2,3}"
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

    def only(self, wanted: Callable[[str], bool]) -> "Sets":
        """With just those of the other stages' sets that are wanted."""
        lexicon, languages = (
            n if n and wanted(n) else None for n in (self.lexicon, self.languages)
        )
        english, matrix = (
            {task: list(filter(wanted, names)) for task, names in side.items()}
            for side in (self.english, self.matrix)
        )
        parallel = list(filter(wanted, self.parallel))
        return replace(
            self,
            parallel=parallel,
            lexicon=lexicon,
            languages=languages,
            english=english,
            matrix=matrix,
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
        """A translation's source's and its target's. Mixed text counts as the matrix language."""
        own = self.embedded, self.matrix
        return own[::-1] if self.writes_english else own

    @property
    def settings(self) -> JsonObject:
        """What a model depends on. Data counts by its content, and so does the direction."""
        unused = "sets", "tags", "direction"
        return {name: value for name, value in asdict(self).items() if name not in unused}

    def group_of(self, tag: str) -> list[str]:
        """The tags that are compatible with `tag`; none if it belongs to no group."""
        return next((group for group in self.groups if tag in group), [])

    def is_matrix(self, tag: str) -> bool | None:
        """Of a word's language tag in a file. None if it names neither language."""
        tag = self.tags.get(tag.lower(), tag.lower())
        sides = {self.matrix: True, self.matrix_name: True}
        return (sides | {self.embedded: False, self.embedded_name: False}).get(tag)


def with_defaults(definition: JsonObject) -> JsonObject:
    """Those that depend on the languages."""
    matrix, embedded = definition["matrix"], definition.get("embedded", "en")
    names = {"matrix_name": matrix, "embedded_name": "english" if embedded == "en" else embedded}
    names = {key: definition.get(key, name) for key, name in names.items()}
    return names | {"mixed_name": "{}-{}".format(*names.values()), "romanizer": matrix} | definition


def load_pair(name: str | os.PathLike[str], direction: Direction = "to-mixed") -> Pair:
    """By the codes of its languages, as in mr-en, or from a user's YAML file."""
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        from comix_pl.text.pairs.definitions import read_definition

        return replace(read_definition(Path(name).expanduser()), direction=direction)
    codes = re.fullmatch(f"({CODE})-({CODE})", os.fspath(name).lower())
    if not codes or codes[1] in ("en", codes[2]):
        raise ComixError(
            f"unknown language pair {os.fspath(name)!r}: give two language codes with English "
            "last, such as hi-en, or a .yaml file that defines the pair"
        )
    definition = {"matrix": codes[1], "embedded": codes[2]}
    if (shipped := Path(__file__).with_name(f"{codes[0]}.yaml")).exists():
        definition |= yaml.safe_load(shipped.read_bytes())
    sets = Sets(**definition.pop("sets", {}))  # type: ignore[arg-type]
    return Pair(**with_defaults(definition), sets=sets, direction=direction)


def stored_pair(name: str, definition: JsonObject, direction: Direction) -> Pair:
    """A model's pair, with the `settings` that its record has."""
    known = {own.name for own in fields(Pair)}
    return replace(
        load_pair(name, direction), **{k: v for k, v in definition.items() if k in known}
    )
