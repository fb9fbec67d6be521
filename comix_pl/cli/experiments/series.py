"""What `comix compare` and `comix sweep` share: many chains, checked first and then run in turn."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from comix_pl.api import Recipe, plan_series, run_series
from comix_pl.cli import flags
from comix_pl.cli.train.jobs import add_job, dry_run
from comix_pl.errors import ComixError
from comix_pl.training.chain.jobs import JobArguments, placement_of
from comix_pl.training.chain.plan import Job


def add_series(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", help='such as "1 2 3" (default: the one --seed)')
    parser.add_argument(
        "--pretrain-once",
        action="store_true",
        help="run the steps before fine-tuning only with --seed, for all the seeds to share",
    )
    parser.add_argument("--metric", help="the score to compare (default: the task's main score)")
    add_job(parser)
    flags.add_json(parser, "the summary as one JSON object")


def run_recipes(
    job: Job, options: Namespace, recipes: Sequence[Recipe], metric: str | None
) -> list[list[Path]]:
    """Each recipe's model folders, by seed; none for a process that has nothing to print."""
    seeds = (options.seeds or str(job.seed)).replace(",", " ").split()
    if not seeds or not all(map(str.isdecimal, seeds)):
        raise ComixError(f"the seeds must be whole numbers, such as '1 2 3', not {options.seeds!r}")
    plans = plan_series(job, recipes, list(map(int, seeds)), options.pretrain_once, metric)
    placement = placement_of(flags.arguments(options, JobArguments))
    if options.dry_run:
        dry_run(plans)
        return []
    folders = run_series(plans, len(recipes), placement)
    return [] if placement.rank else folders
