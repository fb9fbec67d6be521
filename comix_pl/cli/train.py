"""The commands `chain` and `train`, and what they share with the other commands that train.

Both run a chain and summarise its last model. The chain of `train` has a single step.
"""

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
from comix_pl.runs import PREDICTORS, SYNTHETIC_NOTE, Run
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

_FEW_TESTED = 50  # a summary warns of a test part with fewer examples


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
    arguments = flags.arguments(options, JobArguments)
    if options.not_last:
        labels = choose_chain(arguments, options.chain, options.until, []).labels
        step_scopes = scopes(labels) - {None}
        overrides = [
            override
            for override in overrides
            if override.scope in step_scopes or override.section == "backbone"
        ]
    chain = choose_chain(arguments, options.chain, options.until, overrides)
    _run_chain(chain, options, options.pause_after)


class _HelpWithStageOptions(Action):
    """A `--help` that also lists the options of the stage that was named before it."""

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
    arguments = flags.arguments(options, JobArguments)
    job = make_job(arguments, [options.stage])
    overrides = parse_overrides(options.overrides)
    _run_chain(Chain(job, [options.stage], overrides, arguments), options)


def add_job(parser: ArgumentParser) -> None:
    """Add the flags of every command that trains: the task, the data, the model and the devices."""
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
    parser.add_argument(
        "--unlabelled",
        metavar="FILE",
        help="messages without labels, which the default chain then learns from by self-training",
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
    parser.set_defaults(overrides=[])  # which lets the command take stages' options too


def job_of(options: Namespace, chains: Sequence[str]) -> Job:
    """Make the job that the flags of `add_job` describe, for the chains that it is to run."""
    return make_job(flags.arguments(options, JobArguments), chains)


def _run_chain(chain: Chain, options: Namespace, pause_after: str | None = None) -> None:
    """Bring the chain up to date and summarise it, or with `pause_after` go only that far."""
    job = chain.job
    stages = [stage_name(label) for label in chain.labels]
    if pause_after and (pause_after not in stages or options.dry_run or job.force):
        return  # before planning, which reads all the data
    placement = placement_of(flags.arguments(options, JobArguments))
    is_first_process = not placement.rank
    if is_first_process:
        chain.announce()
    steps = checked_plan(job, chain.labels, chain.overrides)
    if options.dry_run:
        dry_run([(job, steps)])
        return
    steps_to_run = stages.index(pause_after) + 1 if pause_after else len(steps)
    has_trained = run_stale([(job, steps, steps_to_run)], placement)
    if pause_after or not is_first_process:
        return
    if not has_trained:
        log.info("profile %s: %s is up to date", job.profile.name, ",".join(chain.labels))
    chain.record(steps)
    link_latest(steps[-1].folder, job.runs)
    _print_summary(job, steps[-1])


def dry_run(chains: Sequence[tuple[Job, Sequence[Step]]]) -> None:
    """Print each step's state and settings. A model is checked if that needs no download.

    Args:
        chains: Each chain's job and its planned steps. A step that several share is printed once.
    """
    check_models([(job, steps) for job, steps in chains if Path(job.start).is_dir()])
    distinct = {_step_key(step): (job, step) for job, steps in chains for step in steps}
    for lack in dict.fromkeys(step.lacks for _, step in distinct.values() if step.lacks):
        log.info("%s, so a step that needs it is not checked against its data", lack)
    for job, step in distinct.values():
        print(f"{_state(job, step)}\t{step.folder}")
        print(f"  {','.join(step.lineage)}, with seed {step.seed}")
        for section, settings in step.settings.items():
            typed = (f"--{section}.{name}={option_text(value)}" for name, value in settings.items())
            print(f"  {shlex.join(typed)}")


def _step_key(step: Step) -> str:
    """A key that is the same for a step that several chains share, and differs for any other.

    The id of a step that lacks its data has no hash, so it cannot tell steps apart.
    """
    return digest([step.id, step.lineage, step.seed, step.settings]) if step.lacks else step.id


def _state(job: Job, step: Step) -> str:
    """The word by which a dry run tells whether a step would be trained."""
    if step.lacks and any(job.runs.glob(step.id)):
        return "unknown"
    if job.stale([step]):
        return "stale"
    return "damaged" if step.damage else "done"


def _print_summary(job: Job, step: Step) -> None:
    """Print a finished step's sample outputs, its scores, and what to know in reading them."""
    run = Run.load(step.folder)
    samples = run.samples or Details.load(step.folder, run, job.inputs.store).samples
    for sample in samples:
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
    if "synthetic" in rows:
        print(SYNTHETIC_NOTE)
    if run.refitted:
        print(run.refit_note)
    if "test" in rows:
        tested = run.parts["test"]["examples"]
        if tested < _FEW_TESTED:
            print(
                f"The test part has only {tested} of the examples, "
                "so its scores are largely chance."
            )
    elif step.stage.is_final:
        print("There were too few new examples to set any aside, so the model has no test score.")
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")
    print(f"\nmodel: {step.folder}")
