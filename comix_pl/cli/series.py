"""What `comix compare` and `comix sweep` share: many chains, checked first and then run in turn."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from comix_pl.chain.options import Override
from comix_pl.chain.placement import Placement
from comix_pl.chain.plan import Job, plan
from comix_pl.cli import flags
from comix_pl.cli.jobs import add_job, dry_run, train
from comix_pl.errors import ComixError, choose
from comix_pl.metrics.tallies import score_names

log = logging.getLogger(__name__)

Recipe = tuple[Sequence[str], Sequence[Override]]


def add_series(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", help='such as "1 2 3" (default: the one --seed)')
    parser.add_argument("--metric", help="default: the task's main score")
    add_job(parser)
    flags.add_json(parser, "the summary as one JSON object")


def run_series(
    job: Job, options: Namespace, recipes: Sequence[Recipe], *other_metrics: str
) -> list[list[Path]]:
    """Each recipe's model folders, by seed; none for a process that has nothing to print.

    Seeds are the outer loop, so that an interrupted series has whole ones.
    """
    seeds = list(dict.fromkeys((options.seeds or str(job.seed)).replace(",", " ").split()))
    if not seeds or not all(map(str.isdecimal, seeds)):
        raise ComixError(f"the seeds must be whole numbers, such as '1 2 3', not {options.seeds!r}")
    if options.metric:
        choose(
            "score", options.metric, dict.fromkeys([*score_names(job.inputs.task), *other_metrics])
        )
    jobs = [replace(job, seed=int(seed)) for seed in seeds]
    plans = [(own, plan(own, *recipe)) for own in jobs for recipe in recipes]
    steps = {step.id: step for _, own in plans for step in own}.values()
    placement = Placement.find(options.devices, options.strategy)
    if options.dry_run:
        dry_run(plans)
        return []
    stale = sum(job.force or not step.done for step in steps)
    log.info("chains: %d, different steps: %d, to run: %d", len(plans), len(steps), stale)
    train([(own, steps, len(steps)) for own, steps in plans], placement)
    if placement.rank:
        return []
    return [[own[-1].folder for _, own in plans[n :: len(recipes)]] for n in range(len(recipes))]
