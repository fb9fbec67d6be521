"""Profiles: a backbone and data sized for one kind of machine."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml

from comix_pl.data.datasets import SAMPLE, is_free, is_public
from comix_pl.data.hub import is_on_hub
from comix_pl.errors import choose
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import Pair, Sets
from comix_pl.types import JsonObject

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
    plain_backbone: str | None = None

    def backbone_for(self, stages: Iterable[str]) -> str:
        is_plain = set(stages) <= {"finetune", "selftrain", "linear"}
        return self.plain_backbone if self.plain_backbone and is_plain else self.backbone


def selectors(task: str, pair: Pair) -> tuple[str, ...]:
    """The `for` sections that apply, in a profile's or a stage's YAML. Later ones win."""
    tasks = dict.fromkeys([TASKS[task].settings_of or task, task])
    return TASKS[task].model, *tasks, pair.name, *(f"{own} {pair.name}" for own in tasks)


def _read_profiles() -> JsonObject:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


@cache
def profile_names() -> list[str]:
    return list(_read_profiles())


def load_profile(name: str | None, task: str, pair: Pair, data: str | None = None) -> Profile:
    """`data` is the task's, if the user names it. That calls for a real model by default."""
    name = name or (SAMPLE if data in (None, SAMPLE) else "cpu")
    fields = choose("profile", name, _read_profiles())
    sections = fields.pop("for")
    named = fields.pop("sets", {})
    for selector in selectors(task, pair):
        fields |= sections.get(selector, {})
        named |= fields.pop("sets", {})
    sets, own_chain = replace(pair.sets, **named), fields.pop("own_chain", None)
    if count := fields.pop("pairs", None):
        sets = replace(sets, parallel=[own.format(pairs=count) for own in sets.parallel])
    if data and not is_public(data):
        sets = sets.only(lambda own: is_free(own) or not (is_public(own) or is_on_hub(own)))
        fields["chain"] = own_chain or fields.get("chain", DEFAULT_CHAIN)
    return Profile(name, **fields | {"sets": sets})
