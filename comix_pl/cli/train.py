"""The commands `chain`, `train`."""

import logging
import shlex
from argparse import Action, ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from comix_pl.cli import flags
from comix_pl.cli.output import print_confusion, print_table
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.hashing import digest
from comix_pl.reports.details import Details
from comix_pl.runs import PREDICTORS, Run
from comix_pl.training.chain.choosing import Chain, choose_chain
from comix_pl.training.chain.jobs import (
    JobArguments,
    check_models,
    checked_plan,
    link_latest,
    make_job,
    placement_of,
    run_stale,
)
from comix_pl.training.chain.options import options_parser
from comix_pl.training.chain.overrides import option_text, parse_overrides
from comix_pl.training.chain.placement import Strategy
from comix_pl.training.chain.plan import Job, Step, scopes, stage_name
from comix_pl.training.chain.stages import find_stage, stage_points

log = logging.getLogger(__name__)


_FEW_TESTED = 50


def add_job(parser: ArgumentParser) -> None:
    flags.add_profile(parser)
    flags.add_task(parser, default=None)
    flags.add_pair(parser, default=None)
    flags.add_direction(parser)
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
    parser.add_argument("--seed", type=int, default=1, help="of random draws (default: 1)")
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
        "--dry-run",
        action="store_true",
        help="list each step with its settings, and check all that needs no download",
    )
    parser.add_argument("--force", action="store_true", help="train the steps that are done too")
    parser.add_argument(
        "--share-texts",
        action="store_true",
        help="let sample outputs on your own data go to W&B and into the model folder",
    )
    parser.set_defaults(overrides=[])


def job_of(options: Namespace, chains: Sequence[str]) -> Job:
    return make_job(flags.arguments(options, JobArguments), chains)


def run_chain(chain: Chain, options: Namespace, pause_after: str | None = None) -> None:
    """Bring the chain up to date and summarise it, or with `pause_after` go only that far."""
    job, names = chain.job, list(map(stage_name, chain.labels))
    if pause_after and (pause_after not in names or options.dry_run or job.force):
        return  # before planning, which reads all the data
    placement = placement_of(flags.arguments(options, JobArguments))
    if not placement.rank:
        chain.announce()
    steps = checked_plan(job, chain.labels, chain.overrides)
    if options.dry_run:
        dry_run([(job, steps)])
        return
    count = names.index(pause_after) + 1 if pause_after else len(steps)
    has_trained = run_stale([(job, steps, count)], placement)
    if pause_after or placement.rank:
        return
    if not has_trained:
        log.info("profile %s: %s is up to date", job.profile.name, ",".join(chain.labels))
    chain.record(steps)
    link_latest(steps[-1].folder)
    _summarise(job, steps[-1])


def dry_run(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """Print each step's state and settings. A model is checked if that needs no download."""
    check_models([(job, steps) for job, steps in chains if Path(job.start).is_dir()])
    distinct = {_identity(step): (job, step) for job, steps in chains for step in steps}
    for lack in dict.fromkeys(step.lacks for _, step in distinct.values() if step.lacks):
        log.info("%s, so a step that needs it is not checked against its data", lack)
    for job, step in distinct.values():
        state = "stale" if job.stale([step]) else "damaged" if step.damage else "done"
        if step.lacks and any(job.runs.glob(step.id)):
            state = "unknown"
        print(f"{state}\t{step.folder}\n  {','.join(step.lineage)}, with seed {step.seed}")
        for section, own in step.settings.items():
            values = (f"--{section}.{name}={option_text(value)}" for name, value in own.items())
            print(f"  {shlex.join(values)}")


def _identity(step: Step) -> str:
    """The same for a step that several chains share. An id with no hash does not tell that."""
    return digest([step.id, step.lineage, step.seed, step.settings]) if step.lacks else step.id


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
    if "baseline" in rows:
        print(f"\nIt predicts with {PREDICTORS[run.predictor]}. The baseline is the linear model.")
    if run.refitted:
        print(run.refit_note)
    if "test" in rows and (tested := run.parts["test"]["examples"]) < _FEW_TESTED:
        print(f"The test part has only {tested} of the examples, so its scores are largely chance.")
    if step.stage.is_final and "test" not in rows:
        print("There were too few new examples to set any aside, so the model has no test score.")
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")
    print(f"\nmodel: {step.folder}")


def chain_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chain", help="steps such as dkga:soft,wsg,finetune; `default` is the profile's"
    )
    parser.add_argument(
        "--until", metavar="STAGE", help="stop at this stage; finetune is added if missing"
    )
    parser.add_argument(
        "--pause-after",
        metavar="STAGE",
        help="check the whole chain, but train only as far as this stage, if the chain has it. "
        "With --dry-run or --force it does nothing",
    )
    parser.add_argument(
        "--not-last",
        action="store_true",
        help="pass over the options that name no step of this chain; make does so when you name "
        "several targets, for all but the last",
    )
    add_job(parser)
    parser.epilog = (
        "--model.NAME=VALUE, --data.NAME=VALUE and --trainer.NAME=VALUE go to every step of the "
        "last stage. Put a stage or a step's number first for others: --dkga.model.lr=1e-4, "
        "--3.data.tokens=9000. `comix train STAGE --help` lists them."
    )


def chain_command(options: Namespace) -> None:
    """Run several stages, each from the model of the last. Only stale steps are run."""
    overrides = parse_overrides(options.overrides)
    given = flags.arguments(options, JobArguments)
    if options.not_last:
        labels = choose_chain(given, options.chain, options.until, []).labels
        named = scopes(labels) - {None}
        overrides = [o for o in overrides if o.scope in named or o.section == "backbone"]
    chain = choose_chain(given, options.chain, options.until, overrides)
    run_chain(chain, options, options.pause_after)


class _HelpWithStageOptions(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, *_: object, **__: object
    ) -> None:
        parser.print_help()
        if namespace.stage:
            sections = find_stage(stage_name(namespace.stage)).sections
            print(options_parser(sections).format_help().removeprefix("usage: "))
        parser.exit()


def train_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "stage",
        type=str.lower,
        help=f"one of {', '.join(stage_points())}; maybe with :VARIANT",
    )
    parser.add_argument(
        "-h",
        "--help",
        action=_HelpWithStageOptions,
        nargs=0,
        help="after a stage, list its options too",
    )
    add_job(parser)


def train_command(options: Namespace) -> None:
    """Run one stage, from the backbone or from a model folder."""
    given = flags.arguments(options, JobArguments)
    job = make_job(given, [options.stage])
    run_chain(Chain(job, [options.stage], parse_overrides(options.overrides), given), options)
