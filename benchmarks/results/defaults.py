"""Whether a comparison in results/ is still of the default settings, and how to run it again."""

import math
import shlex
from collections.abc import Iterator
from typing import cast

from comix_pl.api import recipes_to_compare
from comix_pl.data.datasets import SAMPLE
from comix_pl.training.chain.jobs import MOST_MIXED_ROWS, JobArguments, make_job
from comix_pl.training.chain.options import resolve, result_settings
from comix_pl.training.chain.plan import describe, parse_chain, stage_name
from comix_pl.training.chain.stages import find_stage
from comix_pl.types import JsonObject

QUICK_MINUTES = 15  # a comparison is quick if each of its chains takes less
SEEDS = 3  # the fewest that a quick comparison should have
_JOB = "profile", "task", "pair", "direction", "data"


def default_settings(summary: JsonObject) -> dict[str, JsonObject]:
    """Today's settings of plain fine-tuning and then of the default chain.

    The comparison's data need not be at hand: the sample stands in for it.
    """
    arguments = {name: summary[name] for name in _JOB} | {"data": SAMPLE}
    job = make_job(cast(JobArguments, arguments), ["default"])
    rows = summary.get("training_examples", math.inf)  # only records of large sets lack it
    is_plain = job.inputs.shared_text and rows > MOST_MIXED_ROWS
    recipes = recipes_to_compare(job, ["none"] if is_plain else ["none", "default"], [])
    return {chain: describe(job, *recipe) for chain, recipe in recipes.items()}


def reasons_to_rerun(summary: JsonObject) -> Iterator[str]:
    """Say each way in which the output of `comix compare --json` is out of date."""
    measured = {row["chain"]: row["settings"] for row in summary["rows"]}
    for chain, defaults in default_settings(summary).items():
        if chain not in measured:
            yield f"it has no row for {chain}"
            continue
        # An option that is newer than the run counts as having had its declared default.
        settings = _declared(chain) | measured[chain]
        for name, default in defaults.items():
            if settings.get(name) != default:
                yield f"{chain}: {name} was {settings.get(name)}, and is now {default}"
    if _is_quick(summary) and len(summary["rows"][0]["runs"]) < SEEDS:
        yield f"it takes under {QUICK_MINUTES} minutes, and has fewer than {SEEDS} seeds"


def _declared(chain: str) -> JsonObject:
    """The default that each option is declared with, before any profile changes it."""
    declared: JsonObject = {}
    for number, name in enumerate(map(stage_name, parse_chain(chain)), 1):
        sections = find_stage(name).sections
        settings = result_settings(sections, resolve(name, sections, {}))
        declared |= {f"{number}.{option}": value for option, value in settings.items()}
    return declared


def _is_quick(summary: JsonObject) -> bool:
    return max(row["minutes"] for row in summary["rows"]) < QUICK_MINUTES


def command(summary: JsonObject) -> str:
    """The `make compare` command that runs a comparison again."""
    seeds = len(summary["rows"][0]["runs"])
    if _is_quick(summary):
        seeds = max(seeds, SEEDS)
    variables = {name.upper(): summary[name] for name in _JOB}
    variables["SEEDS"] = " ".join(str(seed + 1) for seed in range(seeds))
    pretrains_once = summary["rows"][-1].get("pretraining_seed") is not None
    variables["ARGS"] = "--pretrain-once --json" if pretrains_once else "--json"
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join(["make compare", *assignments])
