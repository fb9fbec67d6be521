"""Profiles: a backbone and data sized for one kind of machine."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from comix_pl.errors import choose
from comix_pl.pairs import Pair, Sets
from comix_pl.tasks.table import TASKS

DEFAULT_CHAIN = "dkga,wsg,finetune,phonetic,finetune"
ENCODER_CHAIN = "dkga,wsg,phonetic,finetune"


@dataclass(frozen=True)
class Profile:
    """As it stands for one task and pair."""

    name: str
    note: str
    backbone: str
    sets: Sets
    layers: dict[str, int] = field(default_factory=dict)
    chain: str = DEFAULT_CHAIN


def selectors(task: str, pair: Pair) -> tuple[str, ...]:
    """The `for` sections that apply, in a profile's or a stage's YAML. Later ones win."""
    return TASKS[task].model, task, pair.name, f"{task} {pair.name}"


def load_profile(name: str, task: str, pair: Pair) -> Profile:
    profiles = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    fields = choose("profile", name, profiles)
    sections = fields.pop("for")
    for selector in selectors(task, pair):
        fields |= sections.get(selector, {})
    return Profile(name, **fields | {"sets": replace(pair.sets, **fields.get("sets", {}))})
