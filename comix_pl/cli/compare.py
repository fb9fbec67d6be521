"""The commands `compare` and `sweep`, which each run a series: several recipes, with several seeds.

A recipe is a chain with its options. `compare` varies the chain, and `sweep` the options.
"""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import yaml

from comix_pl.api import Recipe, plan_series, recipes_to_compare, run_series, summarise
from comix_pl.cli import flags
from comix_pl.cli.output import print_cells, print_json, print_table
from comix_pl.cli.train import add_job, dry_run, job_of
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports.comparison import COLUMNS, PLAIN, cells, choose_metric, title
from comix_pl.runs import Run
from comix_pl.training.chain.jobs import JobArguments, link_latest, placement_of
from comix_pl.training.chain.overrides import option_text, parse_grid, parse_overrides
from comix_pl.training.chain.plan import Job, parse_chain, plan
from comix_pl.types import JsonObject

# The environment variables by which a W&B agent ties a process to a run of its sweep.
_AGENT_VARIABLES = ("WANDB_SWEEP_ID", "WANDB_RUN_ID", "WANDB_SWEEP_PARAM_PATH")


class _Trial(NamedTuple):
    """A point of a sweep's grid, as flags, with its mean validation score and a folder a seed."""

    point: list[str]
    score: float
    folders: list[Path]


def compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chains",
        nargs="*",
        default=["default"],
        metavar="CHAIN",
        help="such as none dkga dkga,wsg; each ends with finetune",
    )
    parser.add_argument(
        "--reference",
        default="none",
        metavar="CHAIN",
        help="the chain that gains are measured from, which is run too (default: none, which is "
        "plain fine-tuning)",
    )
    _add_series(parser)


def compare_command(options: Namespace) -> None:
    """Run several chains with several seeds, and show what each gains over plain fine-tuning."""
    chains = [options.reference, *" ".join(options.chains).replace(", ", ",").split()]
    if any(map(str.isdecimal, chains)):
        raise ComixError("a number is not a chain; put several seeds in quotes: --seeds '1 2 3'")
    job = job_of(options, chains)
    recipes = recipes_to_compare(job, chains, parse_overrides(options.overrides))
    folders = _run_recipes(job, options, list(recipes.values()), options.metric)
    if not folders:
        return
    summary = summarise(job, recipes, folders, options.metric)
    if options.json:
        print_json(summary)
        return
    print(title(summary))
    print_cells([COLUMNS, *map(cells, summary["rows"])])
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")


def sweep_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("chain", nargs="?", default="default", help="it ends with finetune")
    _add_grid(parser)
    parser.add_argument("--trial", action="store_true", help="run one point, for a W&B agent")
    _add_series(parser)


def sweep_command(options: Namespace) -> None:
    """Try every combination in a grid of options, and rank them by their validation scores."""
    grid = parse_grid(options.grid)
    if not (grid or options.trial):
        raise ComixError('name the values to try, as in GRID="model.lr=5e-5,1e-4"')
    job = job_of(options, [options.chain])
    chain = job.profile.chain if options.chain == "default" else options.chain
    labels = parse_chain(chain, PLAIN)
    points = [
        [f"--{name}={option_text(value)}" for name, value in zip(grid, values, strict=True)]
        for values in product(*grid.values())
    ]
    recipes = [(labels, parse_overrides([*options.overrides, *point])) for point in points]
    if options.export:
        plan(job, *recipes[0])  # only to refuse a faulty option now, and not in every trial
        print(yaml.safe_dump(_wandb_sweep(job, grid, options), sort_keys=False), end="")
        return

    # An agent's variables would put every step into its one run.
    agent = {name: os.environ.pop(name) for name in _AGENT_VARIABLES if name in os.environ}
    task_metric = None if options.metric == "loss" else options.metric
    folders_by_point = _run_recipes(job, options, recipes, task_metric)
    if not folders_by_point:
        return
    metric = choose_metric(Run.load(folders_by_point[0][0]), options.metric, "val")
    score_name = f"val/{metric}"
    trials = []
    for point, folders in zip(points, folders_by_point, strict=True):
        score = fmean(Run.load(folder).scores[score_name] for folder in folders)
        trials.append(_Trial(point, score, folders))
    if options.trial:
        from comix_pl.training.tracking import log_trial

        log_trial(job.runs, agent, {score_name: trials[0].score})
        return
    ranked = sorted(trials, key=lambda trial: trial.score, reverse=metric != "loss")
    link_latest(ranked[0].folders[0], job.runs)
    _print_ranking(score_name, ranked, as_json=options.json)


def _add_grid(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grid", default="", help='such as "model.lr=5e-5,1e-4 dkga.model.guide=hard,soft"'
    )
    parser.add_argument("--export", action="store_true", help="print it as a W&B sweep instead")


def _add_series(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", help='such as "1 2 3" (default: the one --seed)')
    parser.add_argument(
        "--pretrain-once",
        action="store_true",
        help="run the steps before fine-tuning only with --seed, for all the seeds to share",
    )
    parser.add_argument("--metric", help="the score to compare (default: the task's main score)")
    add_job(parser)
    flags.add_json(parser, "the summary as one JSON object")


def _run_recipes(
    job: Job, options: Namespace, recipes: Sequence[Recipe], metric: str | None
) -> list[list[Path]]:
    """Train each recipe with each seed.

    Returns:
        For each recipe, its model folders by seed. The list is empty where there is no summary to
        print: in a dry run, and in every process but the first.
    """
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


def _print_ranking(score_name: str, ranked: Sequence[_Trial], as_json: bool) -> None:
    """Print the trials, best first. Test scores are left out, so that nobody chooses by them."""
    if as_json:
        rows = [
            {"options": trial.point, "score": trial.score, "models": list(map(str, trial.folders))}
            for trial in ranked
        ]
        print_json({"metric": score_name, "rows": rows})
    else:
        print_table({shlex.join(trial.point): {score_name: trial.score} for trial in ranked})
        best = ranked[0]
        print(f"\nbest: {shlex.join(best.point)}\nmodel: {best.folders[0]}")


def _wandb_sweep(job: Job, grid: dict[str, list[object]], options: Namespace) -> JsonObject:
    """The grid as a W&B sweep's configuration, whose agents run `comix sweep --trial`."""
    # A trial gets all the arguments of this command but those that this parser knows.
    dropped = ArgumentParser(allow_abbrev=False)
    _add_grid(dropped)
    dropped.add_argument("--dry-run", action="store_true")  # with it, no trial would train
    _, trial_arguments = dropped.parse_known_args(options.argv)
    metric = options.metric or TASKS[job.inputs.task].main_scores[0]
    return {
        "project": os.environ.get("WANDB_PROJECT", "comix-pl"),
        "method": "grid",
        "metric": {"name": f"val/{metric}", "goal": "minimize" if metric == "loss" else "maximize"},
        "parameters": {
            name: {"values": list(map(_wandb_value, values))} for name, values in grid.items()
        },
        "command": ["comix", "sweep", *trial_arguments, "--trial", "${args}"],
    }


def _wandb_value(value: object) -> object:
    """Keep a number as it is, and write any other value, even a bool, as it would be typed."""
    return value if type(value) in (int, float) else option_text(value)
