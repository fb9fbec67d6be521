"""The commands `compare`, `sweep`."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

import yaml

from comix_pl.api import Recipe, plan_series, recipes_to_compare, run_series, summarise
from comix_pl.cli import flags
from comix_pl.cli.output import print_cells, print_json, print_table
from comix_pl.cli.train import add_job, dry_run, job_of
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports.comparison import COLUMNS, PLAIN, cells, main_score, title
from comix_pl.runs import Run
from comix_pl.training.chain.jobs import JobArguments, link_latest, placement_of
from comix_pl.training.chain.overrides import option_text, parse_grid, parse_overrides
from comix_pl.training.chain.plan import Job, parse_chain, plan
from comix_pl.types import JsonObject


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
    add_series(parser)


def compare_command(options: Namespace) -> None:
    """Run several chains with several seeds, and show what each gains over plain fine-tuning."""
    texts = [options.reference, *" ".join(options.chains).replace(", ", ",").split()]
    if any(map(str.isdecimal, texts)):
        raise ComixError("a number is not a chain; put several seeds in quotes: --seeds '1 2 3'")
    job = job_of(options, texts)
    recipes = recipes_to_compare(job, texts, parse_overrides(options.overrides))
    if not (folders := run_recipes(job, options, list(recipes.values()), options.metric)):
        return
    summary = summarise(job, recipes, folders, options.metric)
    if options.json:
        print_json(summary)
        return
    print(title(summary))
    print_cells([COLUMNS, *map(cells, summary["rows"])])
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")


_AGENT = ("WANDB_SWEEP_ID", "WANDB_RUN_ID", "WANDB_SWEEP_PARAM_PATH")


def _add_grid(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grid", default="", help='such as "model.lr=5e-5,1e-4 dkga.model.guide=hard,soft"'
    )
    parser.add_argument("--export", action="store_true", help="print it as a W&B sweep instead")


def sweep_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("chain", nargs="?", default="default", help="it ends with finetune")
    _add_grid(parser)
    parser.add_argument("--trial", action="store_true", help="run one point, for a W&B agent")
    add_series(parser)


def sweep_command(options: Namespace) -> None:
    """Try every combination in a grid of options, and rank them by their validation scores."""
    grid, named = parse_grid(options.grid), options.chain != "default"
    if not (grid or options.trial):
        raise ComixError('name the values to try, as in GRID="model.lr=5e-5,1e-4"')
    job = job_of(options, [options.chain])
    labels = parse_chain(options.chain if named else job.profile.chain, PLAIN)
    points = [
        [f"--{name}={option_text(value)}" for name, value in zip(grid, values, strict=True)]
        for values in product(*grid.values())
    ]
    recipes = [(labels, parse_overrides([*options.overrides, *point])) for point in points]
    if options.export:
        plan(job, *recipes[0])
        print(yaml.safe_dump(_exported(job, grid, options), sort_keys=False), end="")
        return
    # An agent's variables would put every step into its one run.
    agent = {name: os.environ.pop(name) for name in _AGENT if name in os.environ}
    score = None if options.metric == "loss" else options.metric
    if not (folders := run_recipes(job, options, recipes, score)):
        return
    metric = main_score(Run.load(folders[0][0]), options.metric, "val")
    scores = [fmean(Run.load(f).scores[f"val/{metric}"] for f in own) for own in folders]
    if options.trial:
        from comix_pl.training.tracking import log_trial

        log_trial(job.runs, agent, {f"val/{metric}": scores[0]})
        return
    ranked = sorted(
        zip(scores, points, folders, strict=True), key=lambda row: row[0], reverse=metric != "loss"
    )
    _summarise(f"val/{metric}", ranked, options.json)


def _summarise(
    metric: str, ranked: list[tuple[float, list[str], list[Path]]], as_json: bool
) -> None:
    """Test scores are left out, so that nobody chooses by them."""
    _, best, folders = ranked[0]
    link_latest(folders[0])
    if as_json:
        rows = [{"options": p, "score": s, "models": list(map(str, own))} for s, p, own in ranked]
        print_json({"metric": metric, "rows": rows})
    else:
        print_table({shlex.join(point): {metric: score} for score, point, _ in ranked})
        print(f"\nbest: {shlex.join(best)}\nmodel: {folders[0]}")


def _exported(job: Job, grid: dict[str, list[object]], options: Namespace) -> JsonObject:
    _add_grid(own := ArgumentParser(allow_abbrev=False))
    own.add_argument("--dry-run", action="store_true")  # with it, no trial would train
    metric = options.metric or TASKS[job.inputs.task].main_scores[0]
    rest = own.parse_known_args(options.argv)[1]
    return {
        "project": os.environ.get("WANDB_PROJECT", "comix-pl"),
        "method": "grid",
        "metric": {"name": f"val/{metric}", "goal": "minimize" if metric == "loss" else "maximize"},
        "parameters": {
            name: {"values": [v if type(v) in (int, float) else option_text(v) for v in values]}
            for name, values in grid.items()
        },
        "command": ["comix", "sweep", *rest, "--trial", "${args}"],
    }
