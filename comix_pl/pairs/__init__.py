"""Language pairs: one YAML file each, beside this module."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

import yaml

from comix_pl.errors import choose
from comix_pl.jsons import JsonObject

Direction = Literal["to-mixed", "to-english"]


@dataclass(frozen=True)
class Sets:
    """The data that a pair uses unless told otherwise, by catalogue name.

    Attributes:
        tasks: Code-mixed data, by task.
        languages: Code-mixed text with a language tag on each word.
        to_english: The set for translating into English, in place of the task's.
        english: Intermediate-task data in English, by task.
        matrix: The same in the matrix language.
        translator: A model that makes that side where there is none.
    """

    tasks: dict[str, str] = field(default_factory=dict)
    parallel: list[str] = field(default_factory=list)
    lexicon: str | None = None
    languages: str | None = None
    english: dict[str, list[str]] = field(default_factory=dict)
    matrix: dict[str, list[str]] = field(default_factory=dict)
    to_english: str | None = None
    translator: str | None = None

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


@dataclass(frozen=True)
class Pair:
    """A matrix language mixed with English.

    Attributes:
        romanizer: The language whose rules romanize it; None if it has Latin letters already.
        direction: Which way translation goes.
    """

    name: str
    matrix: str
    matrix_name: str
    mixed_name: str
    romanizer: str | None
    groups: list[list[str]]
    mixing_rates: dict[str, float]
    sets: Sets
    direction: Direction = "to-mixed"

    @property
    def writes_english(self) -> bool:
        return self.direction == "to-english"

    @property
    def languages(self) -> tuple[str, str]:
        """A translation's source's and its target's. Mixed text counts as the matrix language."""
        return (self.matrix, "en") if self.writes_english else ("en", self.matrix)

    @property
    def settings(self) -> JsonObject:
        """What a model depends on. Data counts by its content, and so does the direction."""
        return {
            name: value for name, value in asdict(self).items() if name not in ("sets", "direction")
        }

    def group_of(self, tag: str) -> list[str]:
        """The tags that are compatible with `tag`; none if it belongs to no group."""
        return next((group for group in self.groups if tag in group), [])


def load_pair(name: str, direction: Direction = "to-mixed") -> Pair:
    files = {path.stem: path for path in Path(__file__).parent.glob("*.yaml")}
    fields = yaml.safe_load(choose("language pair", name, files).read_text(encoding="utf-8"))
    return Pair(name, **fields | {"sets": Sets(**fields.get("sets", {}))}, direction=direction)
