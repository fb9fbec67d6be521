"""What `comix chain` and `comix train` share: their flags, running the steps, and the summary."""

import logging
import os
import shlex
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from comix_pl.chain.options import option_text, parse_overrides
from comix_pl.chain.placement import Placement, Strategy
from comix_pl.chain.plan import Job, Step, plan, stage_name
from comix_pl.chain.profiles import load_profile
from comix_pl.chain.stages import find_stage
from comix_pl.cli import flags
from comix_pl.cli.output import print_confusion, print_table
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.seen import Seen
from comix_pl.errors import ComixError
from comix_pl.hashing import digest
from comix_pl.reports.details import Details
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
    parser.add_argument(
        "--validation-share", type=float, help="how much to set aside if there is no part for that"
    )
    flags.add_reading(parser, "parallel-", "the parallel text")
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
    parser.add_argument(
        "--dry-run", action="store_true", help="check all, and list each step with its settings"
    )
    parser.add_argument("--force", action="store_true", help="train the steps that are done too")
    parser.add_argument(
        "--share-texts",
        action="store_true",
        help="let sample outputs on your own data go to W&B and into the model folder",
    )
    parser.set_defaults(overrides=[])


def job_of(options: Namespace, labels: Sequence[str]) -> Job:
    """`labels` are steps of the chain, which may tell what the task is."""
    if options.parent and not Path(options.parent).expanduser().is_dir():
        raise ComixError(f"{options.parent} is not a model folder")
    if options.seed < 0:
        raise ComixError("the seed must not be negative")
    for share in (options.test_share, options.validation_share):
        if share is not None and not 0 < share < 1:
            raise ComixError("--test-share and --validation-share must be between 0 and 1")
    start = options.parent and os.path.expanduser(options.parent)  # noqa: PTH111
    pair, task = load_pair(options.pair), options.task or _default_task(start, labels)
    profile = load_profile(options.profile, task, pair)
    start = start or os.path.expanduser(options.backbone or profile.backbone)  # noqa: PTH111
    inputs = Inputs(
        pair,
        flags.store(options),
        options.data or profile.sets.tasks.get(task, ""),
        options.parallel or profile.sets.parallel,
        options.lexicon or profile.sets.lexicon,
        flags.reading(options),
        flags.reading(options, "parallel-"),
        task,
        profile.sets,
        options.group_by,
        options.test_share,
        options.validation_share,
        Seen.load(Path(start)),
    )
    return Job(
        profile, inputs, start, options.seed, options.runs, options.force, options.share_texts
    )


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
    if pause_after and (pause_after not in names or options.dry_run or job.force):
        return  # before planning, which reads all the data
    placement = Placement.find(options.devices, options.strategy)
    steps = plan(job, labels, parse_overrides(options.overrides))
    if options.dry_run:
        dry_run([(job, steps)])
        return
    count = names.index(pause_after) + 1 if pause_after else len(steps)
    has_trained = train([(job, steps, count)], placement)
    if pause_after or placement.rank:
        return
    if not has_trained:
        log.info("profile %s: %s is up to date", job.profile.name, ",".join(labels))
    link_latest(steps[-1].folder)
    _summarise(job, steps[-1])


def dry_run(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """Print each step's state and settings. A model is checked if that needs no download."""
    _check([(job, steps) for job, steps in chains if Path(job.start).is_dir()])
    for job, step in {step.id: (job, step) for job, steps in chains for step in steps}.values():
        state = "stale" if job.force or not step.done else "damaged" if step.damage else "done"
        print(f"{state}\t{step.folder}")
        for section, own in step.settings.items():
            values = (f"--{section}.{name}={option_text(value)}" for name, value in own.items())
            print(f"  {shlex.join(values)}")


def train(chains: Sequence[tuple[Job, Sequence[Step], int]], placement: Placement) -> bool:
    """Run the stale ones among each chain's first so many steps, and say whether there were any."""
    for job, steps, _ in chains:
        for step in () if job.force else steps:
            if step.damage:
                raise ComixError(
                    f"{step.folder} is damaged: {step.damage}. Delete it to have it trained again"
                )
    if all(step.done and not job.force for job, steps, count in chains for step in steps[:count]):
        return False
    if placement.processes > 1:  # DDP's advice is for us, not for users; read when torch loads
        os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    _check([(job, steps) for job, steps, _ in chains])
    from comix_pl.training.launching import launch
    from comix_pl.training.runner import run_chains

    launch(partial(run_chains, chains), placement)
    return True


def _check(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """All of them first: a mistake in the last step must not cost the hours before it."""
    for job, steps in {digest([s.settings for s in c[1]]): c for c in chains}.values():
        if stale := [step for step in steps if job.force or not step.done]:
            from comix_pl.training.preflight import check

            check(job, stale)


def link_latest(folder: Path) -> None:
    """The model is safe by now, so a failure is only told of."""
    link = folder.with_name("latest")
    try:
        if link.is_symlink():
            link.unlink(missing_ok=True)
        link.symlink_to(folder.name, target_is_directory=True)
    except OSError as error:
        if not link.is_symlink():  # or else another job has just made it
            log.warning("%s cannot be made a link (%s); use %s", link, error.strerror, folder)


def _summarise(job: Job, step: Step) -> None:
    run = Run.load(step.folder)
    for sample in run.samples or Details.load(step.folder, run, job.inputs.store).samples:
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
