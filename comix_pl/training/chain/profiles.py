"""Profiles: a backbone and data sized for one kind of machine. `profiles.yaml` lists them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml

from comix_pl.data.datasets import EVERYDAY, SAMPLE, is_free, is_public
from comix_pl.data.hub import is_on_hub
from comix_pl.errors import choose
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import Pair, Sets
from comix_pl.types import JsonObject

# CoMix's full chains, for a model that writes and for an encoder.
DEFAULT_CHAIN = "dkga,wsg,finetune,phonetic,finetune"
ENCODER_CHAIN = "dkga,wsg,phonetic,finetune"
# These stages need no masked-language-model head.
_PLAIN_STAGES = {"distill", "intermediate", "finetune", "selftrain", "linear"}


@dataclass(frozen=True)
class Profile:
    """A profile's settings for one task and language pair.

    Attributes:
        note: What the profile is for, as the user is told.
        backbone: The pretrained model to start from.
        sets: The data sets that the stages read by default.
        backbone_options: The `--backbone.*` options of the first step.
        chain: The default chain.
        plain_backbone: Replaces `backbone` in chains that need no masked-language-model head.
    """

    name: str
    note: str
    backbone: str
    sets: Sets
    backbone_options: JsonObject = field(default_factory=dict)
    chain: str = DEFAULT_CHAIN
    plain_backbone: str | None = None

    def backbone_for(self, stages: Iterable[str]) -> str:
        """The pretrained model that a chain of these stages starts from."""
        is_plain = set(stages) <= _PLAIN_STAGES
        return self.plain_backbone if self.plain_backbone and is_plain else self.backbone


def load_profile(name: str | None, task: str, pair: Pair, data: str | None = None) -> Profile:
    """Read a profile, and apply its sections for a task and a language pair.

    Args:
        name: By default `sample`; or `cpu` if the user names data, which calls for a real model.
        task: A key of `TASKS`.
        pair: Its sets are the defaults, which the profile may replace.
        data: The task's data, if the user names it. With their own data or the everyday
            pairs, the other stages leave out the public sets that are not free.
    """
    name = name or (SAMPLE if data in (None, SAMPLE) else "cpu")
    fields = choose("profile", name, _read_profiles())
    sections = fields.pop("for")
    replaced_sets = fields.pop("sets", {})
    for selector in selectors(task, pair):
        fields |= sections.get(selector, {})
        replaced_sets |= fields.pop("sets", {})

    sets = replace(pair.sets, **replaced_sets)
    open_sets = fields.pop("open_sets", {})
    if pair_count := fields.pop("pairs", None):
        sets = replace(sets, parallel=[corpus.format(pairs=pair_count) for corpus in sets.parallel])
    if data and (data == EVERYDAY or not is_public(data)):
        sets = replace(sets, **open_sets).only(_is_free_or_local)
    return Profile(name, sets=sets, **fields)


def selectors(task: str, pair: Pair) -> tuple[str, ...]:
    """The `for` sections that apply, in a profile's or a stage's YAML. Later ones win."""
    spec = TASKS[task]
    tasks = dict.fromkeys([spec.settings_of or task, task])
    tasks_with_pair = [f"{name} {pair.name}" for name in tasks]
    return spec.model, *tasks, f"{task} {pair.direction}", pair.name, *tasks_with_pair


@cache
def profile_names() -> list[str]:
    return list(_read_profiles())


def _read_profiles() -> JsonObject:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


def _is_free_or_local(set_name: str) -> bool:
    return is_free(set_name) or not (is_public(set_name) or is_on_hub(set_name))
