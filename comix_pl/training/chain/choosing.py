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
from comix_pl.training.chain.plan import Job, Step, parse_chain, plan, stage_name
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
        arguments: The job's, likewise.
        notes: What the user is to be told of how it was chosen.
    """

    job: Job
    labels: list[str]
    overrides: list[Override]
    arguments: JobArguments
    notes: Sequence[str] = ()

    def announce(self) -> None:
        has_transformer = find_stage(stage_name(self.labels[0])).has_transformer
        start = f", from {self.job.start}" if has_transformer or self.job.inputs.earlier else ""
        log.info("chain: %s%s", ",".join(self.labels), start)
        for note in self.notes:
            log.info("%s", note)

    def record(self, steps: Sequence[Step]) -> None:
        """Have the steps passed on, if they stop short of a model for the task."""
        if not steps[-1].stage.is_final:
            record_made(Made.of(self.job, self.arguments, steps, self.overrides), self.job.runs)


def choose_chain(
    arguments: JobArguments, text: str, until: str | None, overrides: Sequence[Override]
) -> Chain:
    """
    Args:
        arguments: The job's.
        text: Steps with commas between them, or `default`.
        until: The stage to stop at.
        overrides: The stages' options.
    """
    job = make_job(arguments, [until if text == "default" and until else text])
    if text != "default":
        return Chain(job, parse_chain(text, until), list(overrides), arguments)
    has_parent = bool(arguments.get("parent"))
    usual = Chain(job, _default_labels(job, until, has_parent), list(overrides), arguments)
    entries = [] if has_parent else read_made(job.runs)
    made = next((entry for entry in entries if entry.job == job_key(job)), None)
    if not made:
        return usual
    if reason := _why_unusable(made, job, arguments):
        return replace(usual, notes=[f"{','.join(made.labels)} is not passed on: {reason}"])
    names = list(map(stage_name, made.labels))
    if until in names and until != _FINETUNE:  # it is asked for anew
        made = replace(made, steps=made.steps[: names.index(until)])
    return _passing_on(made, usual, until) if made.steps else usual


def _default_labels(job: Job, until: str | None, has_parent: bool) -> list[str]:
    """As far as `until`, in the first usual chain that has it."""
    papers = DEFAULT_CHAIN if TASKS[job.inputs.task].writes else ENCODER_CHAIN
    # A model folder stands for the steps before the one that is asked for.
    chains = [] if has_parent and until else [job.profile.chain, papers]
    if job.profile.chain == "linear" and until == _FINETUNE:  # it goes on from a linear model
        return ["linear"]
    reaching = (c for c in chains if until in (None, *map(stage_name, parse_chain(c))))
    return parse_chain(next(reaching, until or "default"), until)


def _why_unusable(made: Made, job: Job, arguments: JobArguments) -> str | None:
    if not (folder := job.runs / made.steps[-1].folder).exists():
        return f"{folder} is gone"
    if arguments.get("backbone"):
        backbone = Run.load(folder).backbone
        if Path(backbone).resolve() != Path(job.start).resolve():
            return f"it was made from {backbone}, and BACKBONE names another"
    return None


def _passing_on(made: Made, usual: Chain, until: str | None) -> Chain:
    """The steps that were `made`, and then those of the `usual` chain that come after them."""
    typed = {name: value for name, value in usual.arguments.items() if value is not None}
    typed.pop("backbone", None)
    arguments = cast(JobArguments, {"task": usual.job.inputs.task} | made.arguments | typed)
    job = make_job(arguments, [",".join(made.labels)])
    job = replace(job, passed_seeds=tuple(step.seed for step in made.steps))
    folders = [job.runs / step.folder for step in made.steps]
    last = Run.load(folders[-1])
    rest = _after(last.chain.split(","), usual.labels)
    rest = rest or usual.labels[-1:]
    notes = [f"it builds on {', '.join(map(str, folders))}, made by name"]
    if last.backbone != usual.job.start:
        notes.append(f"so the backbone is {last.backbone}, in place of {usual.job.start}")
    if last.backbone != job.profile.backbone:  # which every default stage fits
        for label, reason in _unfit(replace(job, start=str(folders[-1])), rest[:-1]).items():
            rest.remove(label)
            notes.append(f"{label} is left out, since {reason}")
        rest = [label for label, _ in groupby(rest)]  # a second pass was for a stage that is gone
    notes.append(
        f"to leave out what was made, delete its entry in {job.runs / FILE}, or name the chain, "
        f"as make does with CHAIN={','.join(usual.labels[-1:] if until else usual.labels)}"
    )
    return Chain(job, made.labels + rest, made.overrides + usual.overrides, arguments, notes)


def _after(done: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The `labels` that come after those which the steps that are `done` have reached."""
    rest = list(labels)
    for name in map(stage_name, done):
        names = list(map(stage_name, rest))
        if name in names:
            rest = rest[names.index(name) + 1 :]
    return rest


def _unfit(job: Job, labels: Sequence[str]) -> dict[str, str]:
    """The stages that the job's starting model cannot go through, each with the reason."""
    if not labels:
        return {}
    from comix_pl.training.assembly import unfit_steps

    with fetching_nothing():
        steps = plan(job, labels)
    return unfit_steps(job, steps)
