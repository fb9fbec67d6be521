"""Profiles: a backbone and data sized for one kind of machine."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from comix_pl.errors import choose

DEFAULT_CHAIN = "dkga,wsg,finetune,phonetic,finetune"


@dataclass(frozen=True)
class Profile:
    name: str
    note: str
    backbone: str
    data: str
    parallel: list[str]
    lexicon: str | None = None
    treebanks: list[str] = field(default_factory=list)
    layers: dict[str, int] = field(default_factory=dict)
    chain: str = DEFAULT_CHAIN


def load_profile(name: str) -> Profile:
    profiles = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return Profile(name, **choose("profile", name, profiles))
