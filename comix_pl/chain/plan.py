"""Turn a chain into steps, each named by a hash of all that its result depends on.

A step is stale exactly when no folder has its name, so changed settings never overwrite a run.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from comix_pl.chain.options import Override, Settings, merge
from comix_pl.chain.profiles import Profile, selectors
from comix_pl.chain.stages import Stage, find_stage
from comix_pl.corpora.files import digest, model_key
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.kinds import KINDS
from comix_pl.errors import ComixError
from comix_pl.runs import RECORD, Run


@dataclass(frozen=True)
class Job:
    """What the steps of a chain share. `start` is a model folder or a hub name."""

    profile: Profile
    inputs: Inputs
    start: str
    seed: int
    runs: Path


@dataclass(frozen=True)
class Step:
    """One stage with its settings. `lineage` lists the steps that lead to its model, itself too."""

    id: str
    name: str
    stage: Stage
    settings: Settings
    data: dict[str, str]
    parent: str
    lineage: tuple[str, ...]
    folder: Path

    @property
    def done(self) -> bool:
        return (self.folder / RECORD).is_file()

    @property
    def repeat(self) -> int:
        """How often this stage ran earlier in the lineage."""
        return [stage_name(label) for label in self.lineage[:-1]].count(self.name)


def stage_name(label: str) -> str:
    return label.partition(":")[0]


def parse_chain(text: str, until: str | None = None) -> list[str]:
    """The labels (`stage` or `stage:variant`) to run.

    `until` stops at that stage's first step, except for `finetune`, with which the chain is made
    to end.
    """
    labels = [label for part in text.lower().split(",") if (label := part.strip())]
    labels = [] if labels == ["none"] else labels
    names = [stage_name(label) for label in labels]
    if until == "finetune":
        return labels if names[-1:] == [until] else [*labels, until]
    if until and until not in names:
        raise ComixError(f"the chain {text!r} has no {until} step")
    if not labels:
        raise ComixError("the chain has no steps")
    return labels[: names.index(until) + 1] if until else labels


def scopes(labels: Sequence[str]) -> set[str | None]:
    """What an option for this chain may start with."""
    return {None, *map(stage_name, labels), *map(str, range(1, len(labels) + 1))}


def plan(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> list[Step]:
    names = [stage_name(label) for label in labels]
    stages = [find_stage(name) for name in names]
    for override in overrides:
        if override.scope not in scopes(labels):
            raise ComixError(f"--{override.scope}.* matches no step of {','.join(labels)}")

    earlier = Run.find(job.start)
    lineage = tuple(earlier.chain.split(",")) if earlier else ()
    parent, parent_id = job.start, earlier.id if earlier else model_key(job.start)
    inputs, sort, steps = job.inputs, KINDS[job.inputs.task].model, []
    for number, (label, name, stage) in enumerate(zip(labels, names, stages, strict=True), 1):
        if stage.once and name in map(stage_name, lineage):
            raise ComixError(
                f"step {number} repeats {name}, which a model can go through only once"
            )
        if stage.needs not in (None, sort):
            tasks = ", ".join(task for task, kind in KINDS.items() if kind.model == stage.needs)
            raise ComixError(f"the {name} stage is for {tasks}, but TASK is {inputs.task}")
        sections, before = selectors(inputs.task, inputs.pair), list(map(stage_name, lineage))
        layers = [stage.settings(job.profile.name, sections, label.partition(":")[2], before)]
        if not lineage and job.profile.layers:
            layers.append({"backbone": job.profile.layers})
        for override in overrides:
            unscoped = "1" if override.section == "backbone" else names[-1]
            if (override.scope or unscoped) in (name, str(number)):
                layers.append(override.settings)
        settings = merge(*layers)
        data = stage.hashes(inputs, settings)
        task = None if stage.uses == "parallel" else inputs.task
        key = digest([name, settings, data, parent_id, task, inputs.pair.settings, job.seed])
        parent_id, lineage = f"{name}-{key[:12]}", (*lineage, label)
        folder = job.runs / parent_id
        steps.append(Step(parent_id, name, stage, settings, data, parent, lineage, folder))
        parent = str(folder)
    return steps
