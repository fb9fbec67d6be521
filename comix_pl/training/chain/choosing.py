"""Settle which chain a command runs, and say so before any work.

The default chain starts with the stages that the user made by name for the same job.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import cast

from comix_pl.fetching import fetching_nothing
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run
from comix_pl.training.chain.jobs import JobArguments, make_job
from comix_pl.training.chain.made import FILE, Made, job_key, read_made, record_made
from comix_pl.training.chain.overrides import Override
from comix_pl.training.chain.plan import Job, Step, is_shared, parse_chain, plan, stage_name
from comix_pl.training.chain.profiles import DEFAULT_CHAIN, ENCODER_CHAIN
from comix_pl.training.chain.stages import find_stage

log = logging.getLogger(__name__)

_FINETUNE = "finetune"


@dataclass(frozen=True)
class Chain:
    """What a command is to run.

    Attributes:
        labels: Its steps, as `stage` or `stage:variant`.
        overrides: The options that the user gave, now or for a stage that is passed on.
        arguments: The job's arguments, with any that are inherited from such a stage.
        notes: What the user is to be told of how it was chosen.
    """

    job: Job
    labels: list[str]
    overrides: list[Override]
    arguments: JobArguments
    notes: Sequence[str] = ()

    def announce(self) -> None:
        """Log the chain, the model that it starts from, and the notes."""
        has_transformer = find_stage(stage_name(self.labels[0])).has_transformer
        start = f", from {self.job.start}" if has_transformer or self.job.inputs.earlier else ""
        log.info("chain: %s%s", ",".join(self.labels), start)
        for note in self.notes:
            log.info("%s", note)

    def record(self, steps: Sequence[Step]) -> None:
        """Note the steps in `made.yaml`, if they stop short of a model for the task."""
        if not steps[-1].stage.is_final:
            record_made(Made.of(self.job, self.arguments, steps, self.overrides), self.job.runs)


def choose_chain(
    arguments: JobArguments, text: str, until: str | None, overrides: Sequence[Override]
) -> Chain:
    """Make the job, and settle its chain.

    Args:
        arguments: From the command line or the Python API.
        text: Steps with commas between them, or `default`.
        until: The stage to stop at, as in `parse_chain`.
        overrides: The options that the user gave for the stages.

    Returns:
        The chain that is named. The default one is the profile's, after any steps made by name.
    """
    stops_early = text == "default" and until not in (None, "", _FINETUNE)
    job = make_job(arguments, [str(until) if stops_early else text])
    if text != "default":
        return Chain(job, parse_chain(text, until), list(overrides), arguments)

    has_parent = bool(arguments.get("parent"))
    usual = Chain(job, _default_labels(job, until, has_parent), list(overrides), arguments)
    if has_parent:
        return usual
    made = next((entry for entry in read_made(job.runs) if entry.job == job_key(job)), None)
    if not made:
        return usual
    if reason := _why_unusable(made, job, arguments):
        return replace(usual, notes=[f"{','.join(made.labels)} is not passed on: {reason}"])
    made_stages = list(map(stage_name, made.labels))
    if until in made_stages and until != _FINETUNE:  # that stage is asked for anew
        made = replace(made, steps=made.steps[: made_stages.index(until)])
    return _build_on(made, usual, until) if made.steps else usual


def _default_labels(job: Job, until: str | None, has_parent: bool) -> list[str]:
    """The profile's chain as far as `until`; or if it lacks that stage, CoMix's full chain.

    A stage that is in neither chain is run alone.
    """
    if job.profile.chain == "linear" and until == _FINETUNE:  # it goes on from a linear model
        return ["linear"]
    if not until:
        return parse_chain(job.profile.chain)
    if until == _FINETUNE and has_parent and job.inputs.unlabelled:
        return [_FINETUNE, "selftrain", _FINETUNE]
    if not has_parent:  # a parent stands for the steps before the one that is asked for
        full_chain = DEFAULT_CHAIN if TASKS[job.inputs.task].writes else ENCODER_CHAIN
        for chain in (job.profile.chain, full_chain):
            if until in map(stage_name, parse_chain(chain)):
                return parse_chain(chain, until)
    return parse_chain(until, until)


def _why_unusable(made: Made, job: Job, arguments: JobArguments) -> str | None:
    """The reason that the job cannot build on the steps that were made, if there is any."""
    folder = job.runs / made.steps[-1].folder
    if not folder.exists():
        return f"{folder} is gone"
    if arguments.get("backbone"):
        backbone = Run.load(folder).backbone
        if Path(backbone).resolve() != Path(job.start).resolve():
            return f"it was made from {backbone}, and BACKBONE names another"
    return None


def _build_on(made: Made, usual: Chain, until: str | None) -> Chain:
    """Chain the steps that were `made` to the steps of the `usual` chain that come after them."""
    typed = {name: value for name, value in usual.arguments.items() if value is not None}
    typed.pop("backbone", None)
    arguments = cast(JobArguments, {"task": usual.job.inputs.task} | made.arguments | typed)
    later_labels = [label for label in usual.labels if not is_shared(label)]
    job = make_job(arguments, [",".join(made.labels + later_labels)])
    job = replace(job, passed_seeds=tuple(step.seed for step in made.steps))

    folders = [job.runs / step.folder for step in made.steps]
    last_run = Run.load(folders[-1])
    remaining = _labels_after(last_run.chain.split(","), later_labels) or usual.labels[-1:]
    notes = [f"it builds on {', '.join(map(str, folders))}, made by name"]
    if last_run.backbone != usual.job.start:
        notes.append(f"so the backbone is {last_run.backbone}, in place of {usual.job.start}")

    if last_run.backbone != job.profile.backbone:  # every default stage fits the profile's
        job_from_made = replace(job, start=str(folders[-1]))
        for label, reason in _unfit_stages(job_from_made, remaining[:-1]).items():
            remaining.remove(label)
            notes.append(f"{label} is left out, since {reason}")
        # A step that now follows itself was a second pass, for a stage that is left out.
        remaining = [label for label, _ in groupby(remaining)]

    suggested = usual.labels[-1:] if until else usual.labels
    notes.append(
        f"to leave out what was made, delete its entry in {job.runs / FILE}, or name the chain, "
        f"as make does with CHAIN={','.join(suggested)}"
    )
    return Chain(job, made.labels + remaining, made.overrides + usual.overrides, arguments, notes)


def _labels_after(done: Sequence[str], labels: Sequence[str]) -> list[str]:
    """What is left of a chain, once it is cut after each stage that is `done`, in turn."""
    remaining = list(labels)
    for name in map(stage_name, done):
        names = list(map(stage_name, remaining))
        if name in names:
            remaining = remaining[names.index(name) + 1 :]
    return remaining


def _unfit_stages(job: Job, labels: Sequence[str]) -> dict[str, str]:
    """The stages that the job's starting model cannot go through, each with the reason."""
    if not labels:
        return {}
    from comix_pl.training.assembly import unfit_steps

    with fetching_nothing():
        steps = plan(job, labels)
    return unfit_steps(job, steps)
