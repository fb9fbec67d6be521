"""Turn a chain into steps, each named by a hash of all that its result depends on.

A step is stale exactly when no folder has its name, so changed settings never overwrite a run.
The hash covers the resolved options that can change the result, the data, the seed, the parent
and the revision of the code.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.options import Override, Settings, merge
from comix_pl.chain.profiles import Profile, selectors
from comix_pl.chain.settings import TrainerOptions, deciding, resolve
from comix_pl.chain.stages import Stage, find_stage
from comix_pl.errors import ComixError
from comix_pl.hashing import digest, model_key
from comix_pl.jsons import JsonObject
from comix_pl.pairs import Pair
from comix_pl.runs import Run, find_damage
from comix_pl.tasks.table import TASKS

# Raise it when code that stages share changes their results, to make every model stale.
REVISION = 2


@dataclass(frozen=True)
class Job:
    """What the steps of a chain share.

    Attributes:
        start: A model folder or a hub name.
        force: Whether to train the steps that are done too.
        share_texts: Whether the user's own texts may go to W&B and into model folders.
        pretraining_seed: For the steps before the first fine-tuning, if theirs is not `seed`.
    """

    profile: Profile
    inputs: Inputs
    start: str
    seed: int
    runs: Path
    force: bool = False
    share_texts: bool = False
    pretraining_seed: int | None = None

    def pair_for(self, step: "Step") -> Pair:
        """Most stages before the task's own write the matrix language, whatever the direction."""
        pair, follows = self.inputs.pair, step.stage.uses == "task" or step.stage.has_direction
        return pair if follows else replace(pair, direction="to-mixed")

    def stale(self, steps: Sequence["Step"]) -> list["Step"]:
        """Those that it would train."""
        return [step for step in steps if self.force or not step.done]


@dataclass(frozen=True)
class Step:
    """One stage with every option's value. `lineage` lists the steps up to and with this one."""

    id: str
    name: str
    stage: Stage
    settings: Settings
    data: dict[str, str]
    seed: int
    parent: str
    lineage: tuple[str, ...]
    folder: Path

    @property
    def done(self) -> bool:
        return self.folder.exists()

    @property
    def damage(self) -> str | None:
        """What is wrong with the folder of a step that is done, if anything is."""
        return find_damage(self.folder) if self.done else None

    def options(self, section: str) -> Any:
        return self.stage.sections[section](**self.settings.get(section, {}))

    @property
    def trainer_options(self) -> TrainerOptions:
        return self.options("trainer")

    @property
    def repeat(self) -> int:
        """How often this stage ran earlier in the lineage."""
        return [stage_name(label) for label in self.lineage[:-1]].count(self.name)


def stage_name(label: str) -> str:
    return label.partition(":")[0]


def parse_chain(text: str, until: str | None = None) -> list[str]:
    """The labels (`stage` or `stage:variant`) to run.

    `until` stops at that stage's first step, except for `finetune`, which is added unless the
    chain ends with a model for the task.
    """
    labels = [label for part in text.lower().split(",") if (label := part.strip())]
    labels = ["finetune"] if labels == ["none"] else labels
    names = [stage_name(label) for label in labels]
    if until == "finetune":
        return labels if names and find_stage(names[-1]).is_final else [*labels, until]
    if until and until not in names:
        raise ComixError(f"the chain {text!r} has no {until} step")
    if not labels:
        raise ComixError("the chain has no steps")
    return labels[: names.index(until) + 1] if until else labels


def scopes(labels: Sequence[str]) -> set[str | None]:
    """What an option for this chain may start with."""
    return {None, *map(stage_name, labels), *map(str, range(1, len(labels) + 1))}


def plan(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> list[Step]:
    """The steps, checked as far as is possible without a model. Nothing is trained."""
    earlier = Run.find(job.start)
    lineage = tuple(earlier.chain.split(",")) if earlier else ()
    resolved = _settings(job, labels, overrides, lineage)  # first, since it needs no data
    parent, parent_id = job.start, earlier.id if earlier else model_key(job.start)
    inputs, steps = job.inputs, []
    seed = job.seed if job.pretraining_seed is None else job.pretraining_seed
    for label, (stage, settings) in zip(labels, resolved, strict=True):
        name, data = stage_name(label), inputs.hashes(stage.uses)
        if not stage.datamodule:
            if len(labels) > 1:
                raise ComixError(f"{name} has no transformer, so it is a chain by itself")
            parent = parent_id = ""
        for section, options in stage.sections.items():
            own = options(**settings.get(section, {}))
            own.check(inputs, list(map(stage_name, lineage)))
            data |= own.reads(inputs)
        task = None if stage.uses == "parallel" else inputs.task
        seed = job.seed if stage.is_final else seed
        code = [name, REVISION, stage.revision]
        given = [deciding(stage.sections, settings), task, inputs.pair.settings, seed]
        parent_id = f"{name}-{digest([code, given, data, parent_id])[:12]}"
        lineage, folder = (*lineage, label), job.runs / parent_id
        steps.append(Step(parent_id, name, stage, settings, data, seed, parent, lineage, folder))
        parent = str(folder)
    return steps


def describe(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> JsonObject:
    """What decides a chain's result, but for its seed and the contents of its data."""
    earlier = Run.find(job.start)
    resolved = _settings(job, labels, overrides, earlier.chain.split(",") if earlier else ())
    found: JsonObject = {"backbone": earlier.id if earlier else job.start, "revision": REVISION}
    for number, (stage, settings) in enumerate(resolved, 1):
        own = deciding(stage.sections, settings) | {"revision": stage.revision}
        own |= {"parallel": list(job.inputs.parallel)} if stage.uses == "parallel" else {}
        found |= {f"{number}.{name}": value for name, value in own.items()}
    return found


def _settings(
    job: Job, labels: Sequence[str], overrides: Sequence[Override], lineage: Sequence[str]
) -> list[tuple[Stage, Settings]]:
    """Each step's stage, and every option's value: the default, the YAML's or the user's."""
    names = [stage_name(label) for label in labels]
    stages = [find_stage(name) for name in names]
    for override in overrides:
        if override.scope not in scopes(labels):
            raise ComixError(f"--{override.scope}.* matches no step of {','.join(labels)}")
    task, before, resolved = job.inputs.task, list(map(stage_name, lineage)), []
    for number, (label, name, stage) in enumerate(zip(labels, names, stages, strict=True), 1):
        if stage.once and name in before:
            raise ComixError(
                f"step {number} repeats {name}, which a model can go through only once"
            )
        if stage.needs not in (None, TASKS[task].model):
            tasks = ", ".join(own for own, kind in TASKS.items() if kind.model == stage.needs)
            raise ComixError(f"the {name} stage is for {tasks}, but TASK is {task}")
        sections = selectors(task, job.inputs.pair)
        layers = [stage.settings(job.profile.name, sections, label.partition(":")[2], before)]
        if not before and job.profile.layers and stage.datamodule:
            layers.append({"backbone": job.profile.layers})
        for override in overrides:
            unscoped = "1" if override.section == "backbone" else names[-1]
            if (override.scope or unscoped) in (name, str(number)):
                layers.append(override.settings)
        resolved.append((stage, resolve(name, stage.sections, merge(*layers))))
        before.append(name)
    return resolved
