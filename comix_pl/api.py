"""`comix_pl.train`, `comix_pl.stage` and `comix_pl.compare`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from comix_pl.errors import ComixError, choose
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports import comparison
from comix_pl.reports.comparison import PLAIN, Result
from comix_pl.training.chain import jobs
from comix_pl.training.chain.choosing import choose_chain
from comix_pl.training.chain.jobs import JobArguments
from comix_pl.training.chain.overrides import Override, named_overrides
from comix_pl.training.chain.placement import Placement
from comix_pl.training.chain.plan import Job, Step, describe, parse_chain, scopes
from comix_pl.types import JsonObject

if TYPE_CHECKING:
    from comix_pl.training.assembly import Assembly

log = logging.getLogger(__name__)

# A chain's steps, and the options for them.
Recipe = tuple[Sequence[str], Sequence[Override]]
Plans = list[tuple[Job, list[Step]]]


def train(
    *,
    chain: str = "default",
    options: Mapping[str, object] | None = None,
    **arguments: Unpack[JobArguments],
) -> Predictor:
    """Run the stale steps of a chain that ends with fine-tuning, and open the model.

    Args:
        chain: Steps such as "dkga,wsg". "none" is plain fine-tuning, and "default" the profile's.
        options: The stages' options, as in {"model.lr": 1e-4, "dkga.data.tokens": 50_000}.
        **arguments: The flags of `comix chain`: `task`, `data`, `profile`, `backbone` and so on.
            `data` may also be rows, a DataFrame, a `datasets` object, or a dict of those by part.
    """
    chosen = choose_chain(arguments, chain, PLAIN, named_overrides(options or {}))
    chosen.announce()
    steps = jobs.checked_plan(chosen.job, chosen.labels, chosen.overrides)
    jobs.run_stale([(chosen.job, steps, len(steps))], jobs.placement_of(arguments))
    jobs.link_latest(steps[-1].folder)
    return Predictor(steps[-1].folder)


def stage(
    name: str, *, options: Mapping[str, object] | None = None, **arguments: Unpack[JobArguments]
) -> "Assembly":
    """One stage's `module` and `datamodule`, for a Lightning Trainer of your own.

    Args:
        name: A stage, with any variant, such as "dkga:soft".
        options: As for `train`, and so are the other arguments.
    """
    from comix_pl.training.assembly import Assembly

    if len(labels := parse_chain(name)) > 1:
        raise ComixError(f"{name} is a chain; name one stage, and give the last model as parent=")
    overrides = named_overrides(options or {})
    theirs = [f"{o.section}.{o.name}" for o in overrides if o.section == "trainer"]
    for own in [*theirs, *arguments.keys() & {"devices", "strategy"}]:
        raise ComixError(f"{own} is for your own Trainer to set")
    job = jobs.make_job(arguments, [name])
    [step] = jobs.checked_plan(job, labels, overrides)
    if not step.stage.has_transformer:
        raise ComixError(f"{name} needs no Trainer: call comix_pl.train(chain={name!r})")
    return Assembly(job, step)


def compare(
    chains: str | Sequence[str] = "default",
    *,
    reference: str = "none",
    seeds: Sequence[int] = (),
    pretrain_once: bool = False,
    metric: str | None = None,
    options: Mapping[str, object] | None = None,
    **arguments: Unpack[JobArguments],
) -> JsonObject:
    """Run chains over seeds, and return what `comix compare --json` prints.

    Args:
        chains: Such as ["dkga", "dkga,wsg"].
        reference: The chain that gains are measured from, which is run too.
        seeds: In place of the one `seed`.
        pretrain_once: Whether the steps before fine-tuning keep `seed`, so that all share them.
        metric: By default, the task's main score.
        options: As for `train`, and so are the other arguments.
    """
    texts = [reference, *(chains.split() if isinstance(chains, str) else chains)]
    job = jobs.make_job(arguments, texts)
    recipes = recipes_to_compare(job, texts, named_overrides(options or {}))
    plans = plan_series(job, list(recipes.values()), seeds, pretrain_once, metric)
    folders = run_series(plans, len(recipes), jobs.placement_of(arguments))
    return summarise(job, recipes, folders, metric)


def recipes_to_compare(
    job: Job, chains: Sequence[str], overrides: Sequence[Override]
) -> dict[str, Recipe]:
    """By name, in their order. Each takes the options for the steps that it has."""
    texts = (job.profile.chain if text == "default" else text for text in chains)
    labels = [parse_chain(text, PLAIN) for text in texts]
    for override in overrides:
        if not any(override.scope in scopes(own) for own in labels):
            raise ComixError(f"--{override.scope}.* matches no step of these chains")
    return {
        ",".join(own): (own, [o for o in overrides if o.scope in scopes(own)]) for own in labels
    }


def plan_series(
    job: Job, recipes: Sequence[Recipe], seeds: Sequence[int], once: bool, metric: str | None
) -> Plans:
    """Seeds are the outer loop, so that an interrupted series has whole ones."""
    if metric:
        choose("score", metric, dict.fromkeys(TASKS[job.inputs.task].scores(())))
    job = replace(job, pretraining_seed=job.seed) if once else job
    seeded = [replace(job, seed=seed) for seed in dict.fromkeys(seeds or [job.seed])]
    return [(own, jobs.checked_plan(own, *recipe)) for own in seeded for recipe in recipes]


def run_series(plans: Plans, recipes: int, placement: Placement) -> list[list[Path]]:
    """Each recipe's model folders, by seed."""
    steps = {step.id for _, own in plans for step in own}
    stale = {step.id for job, own in plans for step in job.stale(own)}
    message = "chains: %d, different steps: %d, to run: %d"
    log.info(message, len(plans), len(steps), len(stale))
    jobs.run_stale([(job, own, len(own)) for job, own in plans], placement)
    return [[own[-1].folder for _, own in plans[n::recipes]] for n in range(recipes)]


def summarise(
    job: Job, recipes: Mapping[str, Recipe], folders: Sequence[Sequence[Path]], metric: str | None
) -> JsonObject:
    """`folders` has each recipe's, by seed."""
    jobs.link_latest(folders[-1][0])
    results = ([Result(one, job.inputs) for one in own] for own in folders)
    summary = comparison.compare(dict(zip(recipes, results, strict=True)), metric)
    for row in summary["rows"]:
        row["settings"] = describe(job, *recipes[row["chain"]])
    return summary
