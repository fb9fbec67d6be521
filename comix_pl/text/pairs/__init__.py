"""Language pairs: one YAML file each, beside this module."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from comix_pl.errors import choose


@dataclass(frozen=True)
class Pair:
    """A matrix language mixed with English."""

    name: str
    matrix: str
    matrix_name: str
    mixed_name: str
    groups: list[list[str]]
    mixing_rates: dict[str, float]

    def group_of(self, tag: str) -> list[str]:
        """The tags that are compatible with `tag`; none if it belongs to no group."""
        return next((group for group in self.groups if tag in group), [])


def load_pair(name: str) -> Pair:
    files = {path.stem: path for path in Path(__file__).parent.glob("*.yaml")}
    settings = choose("language pair", name, files).read_text(encoding="utf-8")
    return Pair(name, **yaml.safe_load(settings))
