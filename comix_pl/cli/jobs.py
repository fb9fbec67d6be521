"""What `comix chain` and `comix train` share: their flags, running the steps, and the summary."""

import logging
import os
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from comix_pl.chain.options import parse_overrides
from comix_pl.chain.placement import Placement, Strategy
from comix_pl.chain.plan import Job, Step, plan, stage_name
from comix_pl.chain.profiles import load_profile
from comix_pl.chain.stages import find_stage
from comix_pl.cli import flags
from comix_pl.cli.output import print_confusion, print_table
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.sources import Reading
from comix_pl.errors import ComixError
from comix_pl.runs import Run
from comix_pl.text.pairs import load_pair

log = logging.getLogger(__name__)


def add_job(parser: ArgumentParser) -> None:
    flags.add_profile(parser)
    flags.add_task(parser, default=None)
    flags.add_pair(parser)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--backbone", help="a hub name or folder (default: the profile's)")
    start.add_argument(
        "--from", dest="parent", metavar="MODEL", help="a model folder to go on from"
    )
    flags.add_sets(parser)
    flags.add_reading(parser)
    parser.add_argument(
        "--group-by", type=flags.names, help="fields that no two parts may share, such as question"
    )
    parser.add_argument(
        "--test-share", type=float, help="how much to set aside if there is no test or dev part"
    )
    parser.add_argument("--parallel-columns", type=flags.names, help="as --columns, for those")
    flags.add_lexicon(parser)
    flags.add_store(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--runs", type=Path, default=Path("runs"), help="where models go (default: runs)"
    )
    parser.add_argument(
        "--devices", type=int, help="GPUs, or else CPU processes, to divide each batch between"
    )
    parser.add_argument(
        "--strategy",
        default="ddp",
        type=str.lower,
        choices=get_args(Strategy),
        help="with several devices: ddp (default) copies the model to each, and fsdp shards it",
    )
    parser.add_argument("--dry-run", action="store_true", help="list the steps and which are stale")
    parser.set_defaults(overrides=[])


def job_of(options: Namespace, labels: Sequence[str]) -> Job:
    """`labels` are steps of the chain, which may tell what the task is."""
    if options.parent and not Path(options.parent).expanduser().is_dir():
        raise ComixError(f"{options.parent} is not a model folder")
    if options.seed < 0:
        raise ComixError("the seed must not be negative")
    if options.test_share is not None and not 0 < options.test_share < 1:
        raise ComixError("--test-share must be between 0 and 1")
    start = options.parent and os.path.expanduser(options.parent)  # noqa: PTH111
    pair, task = load_pair(options.pair), options.task or _default_task(start, labels)
    profile = load_profile(options.profile, task, pair)
    inputs = Inputs(
        pair,
        flags.store(options),
        options.data or profile.sets.tasks.get(task, ""),
        options.parallel or profile.sets.parallel,
        options.lexicon or profile.sets.lexicon,
        flags.reading(options),
        Reading(options.parallel_columns, options.encoding),
        task,
        profile.sets,
        options.group_by,
        options.test_share,
    )
    start = start or os.path.expanduser(options.backbone or profile.backbone)  # noqa: PTH111
    return Job(profile, inputs, start, options.seed, options.runs)


def _default_task(parent: str | None, labels: Sequence[str]) -> str:
    """That of the parent's chain; or else translation, or nli if a step needs an encoder."""
    if parent and (run := Run.find(parent)):
        return run.inputs.get("task", "translation")
    needs = {find_stage(stage_name(label)).needs for label in labels}
    return "nli" if "encoder" in needs else "translation"


def run_chain(
    job: Job, options: Namespace, labels: Sequence[str], pause_after: str | None = None
) -> None:
    """Bring the chain up to date and summarise it, or with `pause_after` go only that far."""
    names = list(map(stage_name, labels))
    if pause_after and (pause_after not in names or options.dry_run):
        return  # before planning, which reads all the data
    placement = Placement.find(options.devices, options.strategy)
    steps = plan(job, labels, parse_overrides(options.overrides))
    count = names.index(pause_after) + 1 if pause_after else len(steps)
    stale = not all(step.done for step in steps[:count])
    if stale and not options.dry_run:
        train([(job, steps, count)], placement)
    if pause_after or placement.rank:
        return
    if options.dry_run:
        print_states(steps)
        return
    if not stale:
        log.info("profile %s: %s is up to date", job.profile.name, ",".join(labels))
    link_latest(steps[-1].folder)
    _summarise(job, steps[-1])


def print_states(steps: Iterable[Step]) -> None:
    for step in steps:
        print(f"{'done' if step.done else 'stale'}\t{step.folder}")


def train(chains: Sequence[tuple[Job, Sequence[Step], int]], placement: Placement) -> None:
    """Of each chain, run the stale steps among the first so many."""
    if placement.processes > 1:  # DDP's advice is for us, not for users; read when torch loads
        os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    from comix_pl.training.launching import launch
    from comix_pl.training.runner import run_chains
    from comix_pl.training.settings import resolve

    # All of them first: a mistyped option for the last step must not cost the hours before it.
    settings = {s.id: resolve(s.name, s.stage, s.settings) for _, steps, _ in chains for s in steps}
    launch(partial(run_chains, chains, settings), placement)


def link_latest(folder: Path) -> None:
    link = folder.with_name("latest")
    with suppress(FileExistsError):  # another job has just made it
        link.unlink(missing_ok=True)
        link.symlink_to(folder.name, target_is_directory=True)


def _summarise(job: Job, step: Step) -> None:
    run = Run.load(step.folder)
    for sample in run.samples:
        print("".join(f"{name:>10}: {text}\n" for name, text in sample.items()))
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for name, value in run.scores.items():
        part, _, metric = name.partition("/")
        rows[part][metric] = value
    if rows:
        print_table(rows)
    print_confusion(run.confusion)
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")
    print(f"\nmodel: {step.folder}")
