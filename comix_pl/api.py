"""The Python API for training: `comix_pl.train`, `comix_pl.stage` and `comix_pl.compare`.

The steps of `compare` follow it. `comix compare` calls them too.
"""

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

# A chain's labels, and the options for them.
Recipe = tuple[Sequence[str], Sequence[Override]]
# Each job of a series, with its steps.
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
            `parent` stands for `--from`. With no `data`, the profile's set is used, which by
            default is the bundled sample.

    Returns:
        The last step's model. `folder` is where it is saved, and `run.scores` has its scores.

    Example:
        >>> import comix_pl
        >>> model = comix_pl.train(task="sentiment", chain="linear")
        >>> model.labels
        ('negative', 'neutral', 'positive')
        >>> model.predict(["movie bahut achhi thi"])
        ['positive']
    """
    chosen = choose_chain(arguments, chain, PLAIN, named_overrides(options or {}))
    chosen.announce()
    steps = jobs.checked_plan(chosen.job, chosen.labels, chosen.overrides)
    jobs.run_stale([(chosen.job, steps, len(steps))], jobs.placement_of(arguments))
    jobs.link_latest(steps[-1].folder, chosen.job.runs)
    return Predictor(steps[-1].folder)


def stage(
    name: str, *, options: Mapping[str, object] | None = None, **arguments: Unpack[JobArguments]
) -> "Assembly":
    """Build one stage's module and DataModule, for a Lightning Trainer of your own.

    Args:
        name: A stage, with any variant, such as "dkga:soft".
        options: As for `train`, but with no "trainer.*", which is for your Trainer to set.
        **arguments: As for `train`, but with no `devices` or `strategy`. `parent` is a model folder
            to go on from.

    Returns:
        The `module` and the `datamodule` to pass to `Trainer.fit`. After that, `save(folder)`
        writes a model folder.
    """
    from comix_pl.training.assembly import Assembly

    labels = parse_chain(name)
    if len(labels) > 1:
        raise ComixError(f"{name} is a chain; name one stage, and give the last model as parent=")
    overrides = named_overrides(options or {})
    trainer_settings = [
        f"trainer.{override.name}" for override in overrides if override.section == "trainer"
    ]
    trainer_settings += arguments.keys() & {"devices", "strategy"}
    if trainer_settings:
        raise ComixError(f"{trainer_settings[0]} is for your own Trainer to set")
    job = jobs.make_job(arguments, [name])
    [step] = jobs.checked_plan(job, labels, overrides)
    if not step.stage.has_transformer:
        raise ComixError(f"{name} needs no Trainer: call comix_pl.train(chain={name!r})")
    return Assembly(job.seen_by(step), step)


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
    """Run several chains over the same seeds, and compare their test scores.

    Args:
        chains: Such as ["dkga", "dkga,wsg"], or one string with spaces between the chains. Each
            ends with fine-tuning, as in `train`.
        reference: The chain that gains are measured from, which is run too.
        seeds: Each chain is run with each of these, in place of the single `seed`.
        pretrain_once: Whether the steps before fine-tuning keep `seed`, so that all share them.
        metric: The score to compare. By default, the task's main score.
        options: As for `train`. Each goes to the chains that have its stage or step.
        **arguments: As for `train`.

    Returns:
        What `comix compare --json` prints. Its "rows" are the chains, the reference first, each
        with the "mean", "sd" and "max" of the "metric" over the seeds. The later rows also have
        their "gain" over the reference, with a 95% interval from "gain_low" to "gain_high".

    Example:
        A chain that is also the reference has a single row.

        >>> import comix_pl
        >>> summary = comix_pl.compare("linear", reference="linear", task="sentiment", seeds=[1, 2])
        >>> [(row["chain"], len(row["runs"])) for row in summary["rows"]]
        [('linear', 2)]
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
    """Parse each chain, and give it the options for the steps that it has.

    Args:
        job: Its profile says what "default" stands for.
        chains: As the user typed them. Fine-tuning is added where it is missing.
        overrides: The options for all of the chains. Each must match a step of at least one.

    Returns:
        The recipes in the order of `chains`, each named by its labels with commas between them.
    """
    texts = (job.profile.chain if text == "default" else text for text in chains)
    parsed_chains = [parse_chain(text, PLAIN) for text in texts]
    for override in overrides:
        if not any(override.scope in scopes(labels) for labels in parsed_chains):
            raise ComixError(f"--{override.scope}.* matches no step of these chains")
    recipes: dict[str, Recipe] = {}
    for labels in parsed_chains:
        matching = [override for override in overrides if override.scope in scopes(labels)]
        recipes[",".join(labels)] = labels, matching
    return recipes


def plan_series(
    job: Job,
    recipes: Sequence[Recipe],
    seeds: Sequence[int],
    pretrain_once: bool,
    metric: str | None,
) -> Plans:
    """Plan every recipe for every seed. The last three arguments are as in `compare`.

    Seeds are the outer loop, so that an interrupted series has all recipes for its first seeds.
    The metric is only checked, so that a wrong name is refused before any training.
    """
    if metric:
        choose("score", metric, dict.fromkeys(TASKS[job.inputs.task].scores(())))
    if pretrain_once:
        job = replace(job, pretraining_seed=job.seed)
    plans = []
    for seed in dict.fromkeys(seeds or [job.seed]):
        seeded_job = replace(job, seed=seed)
        for labels, overrides in recipes:
            plans.append((seeded_job, jobs.checked_plan(seeded_job, labels, overrides)))
    return plans


def run_series(plans: Plans, recipe_count: int, placement: Placement) -> list[list[Path]]:
    """Train the stale steps that `plan_series` planned, and return each recipe's models by seed."""
    step_ids = {step.id for _, steps in plans for step in steps}
    stale_ids = {step.id for job, steps in plans for step in job.stale(steps)}
    message = "chains: %d, different steps: %d, to run: %d"
    log.info(message, len(plans), len(step_ids), len(stale_ids))
    jobs.run_stale([(job, steps, len(steps)) for job, steps in plans], placement)
    folders = [steps[-1].folder for _, steps in plans]
    return [folders[first::recipe_count] for first in range(recipe_count)]


def summarise(
    job: Job, recipes: Mapping[str, Recipe], folders: Sequence[Sequence[Path]], metric: str | None
) -> JsonObject:
    """Compare the models of a series, and link the last recipe's first model as `latest`.

    Args:
        job: What the chains share.
        recipes: From `recipes_to_compare`. Gains are measured from the first.
        folders: Each recipe's model folders, by seed.
        metric: The score to compare. By default, the task's main score.

    Returns:
        The summary that `compare` returns.
    """
    jobs.link_latest(folders[-1][0], job.runs)
    results = {
        name: [Result(folder, job.inputs) for folder in recipe_folders]
        for name, recipe_folders in zip(recipes, folders, strict=True)
    }
    summary = comparison.compare(results, metric)
    for row in summary["rows"]:
        row["settings"] = describe(job, *recipes[row["chain"]])
    return summary
