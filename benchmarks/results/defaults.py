"""Whether a comparison in results/ is still of the default settings, and how to run it again."""

import shlex
from collections.abc import Iterator
from typing import cast

from comix_pl.api import recipes_to_compare
from comix_pl.training.chain.jobs import JobArguments, make_job
from comix_pl.training.chain.options import resolve, result_settings
from comix_pl.training.chain.plan import describe, parse_chain, stage_name
from comix_pl.training.chain.stages import find_stage
from comix_pl.types import JsonObject

QUICK_MINUTES, SEEDS = 15, 3  # a quicker comparison gets so many seeds
_JOB = "profile", "task", "pair", "direction", "data"


def default_settings(summary: JsonObject) -> dict[str, JsonObject]:
    """Those of plain fine-tuning and then of the default chain, by chain. It reads no data."""
    job = make_job(cast(JobArguments, {name: summary[name] for name in _JOB}), ["default"])
    recipes = recipes_to_compare(job, ["none", "default"], [])
    return {chain: describe(job, *recipe) for chain, recipe in recipes.items()}


def reasons_to_rerun(summary: JsonObject) -> Iterator[str]:
    measured = {row["chain"]: row["settings"] for row in summary["rows"]}
    for chain, now in default_settings(summary).items():
        if (then := measured.get(chain)) is None:
            yield f"it has no row for {chain}"
            continue
        then = _declared(chain) | then  # an option that is newer than the run
        for name, value in now.items():
            if (was := then.get(name)) != value:
                yield f"{chain}: {name} was {was}, and is now {value}"
    if _is_quick(summary) and len(summary["rows"][0]["runs"]) < SEEDS:
        yield f"it takes under {QUICK_MINUTES} minutes, and has fewer than {SEEDS} seeds"


def _declared(chain: str) -> JsonObject:
    """Each option's own default, which no profile has changed."""
    declared: JsonObject = {}
    for number, name in enumerate(map(stage_name, parse_chain(chain)), 1):
        sections = find_stage(name).sections
        own = result_settings(sections, resolve(name, sections, {}))
        declared |= {f"{number}.{option}": value for option, value in own.items()}
    return declared


def _is_quick(summary: JsonObject) -> bool:
    return max(row["minutes"] for row in summary["rows"]) < QUICK_MINUTES


def command(summary: JsonObject) -> str:
    seeds = max(SEEDS * _is_quick(summary), len(summary["rows"][0]["runs"]))
    variables = {name.upper(): summary[name] for name in _JOB}
    variables["SEEDS"] = " ".join(str(seed + 1) for seed in range(seeds))
    is_shared = summary["rows"][-1].get("pretraining_seed") is not None
    variables["ARGS"] = "--pretrain-once " * is_shared + "--json"
    return " ".join(["make compare", *(f"{n}={shlex.quote(v)}" for n, v in variables.items())])
