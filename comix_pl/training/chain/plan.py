"""Turn a chain into steps, each named by a hash of all that its result depends on.

A step is stale exactly when no folder has its name, so changed settings never overwrite a run.
The hash covers the resolved options that can change the result, the data, the seed, the parent
and the revision of the code.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comix_pl.data.inputs import Inputs, examples_key
from comix_pl.errors import ComixError
from comix_pl.fetching import NotFetched
from comix_pl.hashing import digest, model_key
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run, find_damage
from comix_pl.text.pairs import Pair
from comix_pl.training.chain.options import TrainerOptions, resolve, result_settings
from comix_pl.training.chain.overrides import Override, Settings, merge
from comix_pl.training.chain.profiles import Profile, selectors
from comix_pl.training.chain.stages import Stage, find_stage
from comix_pl.types import JsonObject

# Raise it when code that stages share changes their results, to make every model stale.
REVISION = 3


@dataclass(frozen=True)
class Job:
    """What the steps of a chain share.

    Attributes:
        start: A model folder or a hub name.
        force: Whether to train the steps that are done too.
        share_texts: Whether the user's own texts may go to W&B and into model folders.
        pretraining_seed: For the steps before the first fine-tuning, if theirs is not `seed`.
        passed_seeds: Those of the first steps, where they were made by name and are passed on.
    """

    profile: Profile
    inputs: Inputs
    start: str
    seed: int
    runs: Path
    force: bool = False
    share_texts: bool = False
    pretraining_seed: int | None = None
    passed_seeds: tuple[int, ...] = ()

    def pair_for(self, step: "Step") -> Pair:
        """Most stages before the task's own write the matrix language, whatever the direction."""
        pair, follows = self.inputs.pair, step.stage.uses == "task" or step.stage.has_direction
        return pair if follows else replace(pair, direction="to-mixed")

    def stale(self, steps: Sequence["Step"]) -> list["Step"]:
        """Those that it would train."""
        return [step for step in steps if self.force or not step.done]


@dataclass(frozen=True)
class Step:
    """One stage with every option's value.

    Attributes:
        lineage: The steps up to and with this one.
        refits: Whether the model, once scored, is fitted again with the rows that were set aside.
        lacks: Why the hash is not known, if some data is not fetched. The id then ends in `*`.
    """

    id: str
    name: str
    stage: Stage
    settings: Settings
    data: dict[str, str]
    seed: int
    parent: str
    lineage: tuple[str, ...]
    folder: Path
    refits: bool = False
    lacks: str | None = None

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
        return self.stage.trainer_options(**self.settings.get("trainer", {}))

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


def applies(override: Override, number: int, labels: Sequence[str]) -> bool:
    """Whether an option goes to the step of this number, counted from 1."""
    unscoped = "1" if override.section == "backbone" else stage_name(labels[-1])
    return (override.scope or unscoped) in (stage_name(labels[number - 1]), str(number))


def plan(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> list[Step]:
    """The steps, checked as far as is possible without a model. Nothing is trained.

    Within `fetching_nothing`, they are checked only as far as the data is at hand.
    """
    earlier = Run.find(job.start)
    lineage = tuple(earlier.chain.split(",")) if earlier else ()
    resolved = _settings(job, labels, overrides, lineage)  # first, since it needs no data
    inputs = job.inputs
    parent = parent_id = ""
    first_stage, _ = resolved[0]
    if first_stage.has_transformer or inputs.earlier:  # or else it makes no use of a model
        parent = job.start
        parent_id = earlier.id if earlier else model_key(job.start)
    steps: list[Step] = []
    lacks = None
    seed = job.seed if job.pretraining_seed is None else job.pretraining_seed
    for number, (label, (stage, settings)) in enumerate(zip(labels, resolved, strict=True)):
        name = stage_name(label)
        data: dict[str, str] = {}
        refits = False
        try:
            data = _checked_hashes(stage, settings, inputs, lineage)
            # Only the last step refits, or a later one would be scored on rows that it had learned.
            refits = number == len(labels) - 1 and _may_refit(settings, inputs)
        except NotFetched as error:
            lacks = str(error)
        if refits:
            data["everything"] = examples_key(inputs.splits.everything)
        if stage.is_final:
            seed = job.seed
        step_seed = job.passed_seeds[number] if number < len(job.passed_seeds) else seed
        task = None if stage.uses == "parallel" else inputs.task
        code = [name, REVISION, stage.revision]
        given = [result_settings(stage.sections, settings), task, inputs.pair.settings, step_seed]
        step_id = f"{name}-{'*' if lacks else digest([code, given, data, parent_id])[:12]}"
        lineage = (*lineage, label)
        folder = job.runs / step_id
        steps.append(
            Step(
                step_id,
                name,
                stage,
                settings,
                data,
                step_seed,
                parent,
                lineage,
                folder,
                refits,
                lacks,
            )
        )
        parent, parent_id = str(folder), step_id
    return steps


def _checked_hashes(
    stage: Stage, settings: Settings, inputs: Inputs, lineage: Sequence[str]
) -> dict[str, str]:
    """Those of the data that a step reads, once its options are found to suit that data."""
    hashes = inputs.hashes(stage.uses)
    for section, kind in stage.sections.items():
        options = kind(**settings.get(section, {}))
        options.check(inputs, list(map(stage_name, lineage)))
        hashes |= options.reads(inputs)
    return hashes


def _may_refit(settings: Settings, inputs: Inputs) -> bool:
    if not (settings.get("model", {}).get("refit") and TASKS[inputs.task].has_labels):
        return False
    return len(inputs.splits.everything) > len(inputs.splits.train)


def describe(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> JsonObject:
    """What decides a chain's result, but for its seed and the contents of its data."""
    earlier = Run.find(job.start)
    resolved = _settings(job, labels, overrides, earlier.chain.split(",") if earlier else ())
    found: JsonObject = {"backbone": earlier.id if earlier else job.start, "revision": REVISION}
    for number, (stage, settings) in enumerate(resolved, 1):
        own = result_settings(stage.sections, settings) | {"revision": stage.revision}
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
        if len(labels) > 1 and not stage.has_transformer:
            raise ComixError(f"{name} has no transformer, so it is a chain by itself")
        if stage.needs not in (None, TASKS[task].model):
            tasks = ", ".join(own for own, kind in TASKS.items() if kind.model == stage.needs)
            raise ComixError(f"the {name} stage is for {tasks}, but TASK is {task}")
        sections = selectors(task, job.inputs.pair)
        layers = [stage.settings(job.profile.name, sections, label.partition(":")[2], before)]
        if not before and job.profile.layers and "backbone" in stage.sections:
            layers.append({"backbone": job.profile.layers})
        typed = [override.settings for override in overrides if applies(override, number, labels)]
        has_budget = {"tokens", "epochs"} & merge(*typed).get("data", {}).keys()
        if stage.lacks_profile(job.profile.name) and not has_budget:
            raise ComixError(
                f"the {name} stage has no settings for the profile {job.profile.name}. Name "
                f"another PROFILE, or give its options, with a budget: --{name}.data.tokens=N"
            )
        layers += typed
        resolved.append((stage, resolve(name, stage.sections, merge(*layers))))
        before.append(name)
    return resolved
