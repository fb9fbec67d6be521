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
from comix_pl.data.store import cache_folder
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
_HASH_DIGITS = 12  # in a step's id
_SHARED_SEED = 1  # a shared step serves jobs of any seed


@dataclass(frozen=True)
class Job:
    """What the steps of a chain share.

    Attributes:
        start: The model that the first step opens: a folder or a hub name.
        runs: Where the steps' folders go.
        force: Whether to train the steps that are done too.
        share_texts: Whether the user's own texts may go to W&B and into model folders.
        pretraining_seed: For the steps before the first fine-tuning, if theirs is not `seed`.
        passed_seeds: The seeds of the first steps, if those were made by name and are passed on.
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
        """The language pair, in the direction that a step trains in.

        Most stages before the task's own write the matrix language, whatever the direction.
        """
        if step.stage.uses == "task" or step.stage.has_direction:
            return self.inputs.pair
        return replace(self.inputs.pair, direction="to-mixed")

    def seen_by(self, step: "Step") -> "Job":
        """The job as a step is to see it. A shared step must not learn whose job it is."""
        if step.stage.is_shared:
            return replace(self, inputs=self.inputs.without_task(), share_texts=False)
        if self.inputs.shared_text and not is_shared(step.lineage[0]):  # as in a comparison
            return replace(self, inputs=self.inputs.without_shared_text())
        return self

    def stale(self, steps: Sequence["Step"]) -> list["Step"]:
        """The steps that this job would train."""
        return [step for step in steps if self.force or not step.done]


@dataclass(frozen=True)
class Step:
    """One stage with every option's value.

    Attributes:
        id: The stage's name and the step's hash. The folder is named by it.
        name: The stage's name, without any variant.
        data: The hashes of the data that the step reads.
        parent: The model that it starts from, or "" if it uses none.
        lineage: The labels of the steps that made its parent, and then its own.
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
        """One section's settings, as an instance of the stage's class for that section."""
        return self.stage.sections[section](**self.settings.get(section, {}))

    @property
    def trainer_options(self) -> TrainerOptions:
        return self.stage.trainer_options(**self.settings.get("trainer", {}))

    @property
    def repeat(self) -> int:
        """How often this stage ran earlier in the lineage."""
        return [stage_name(label) for label in self.lineage[:-1]].count(self.name)


def stage_name(label: str) -> str:
    """The stage in a label, which is `stage` or `stage:variant`."""
    return label.partition(":")[0]


def parse_chain(text: str, until: str | None = None) -> list[str]:
    """Split a chain into the labels to run, each `stage` or `stage:variant`.

    Args:
        text: Labels with commas between them. "none" is plain fine-tuning.
        until: The chain stops at this stage's first step. But `finetune` cuts nothing off: it is
            added, unless the chain already ends with a model for the task.
    """
    parts = [part.strip() for part in text.lower().split(",")]
    labels = [part for part in parts if part]
    if labels == ["none"]:
        labels = ["finetune"]
    names = [stage_name(label) for label in labels]
    if until == "finetune":
        return labels if names and find_stage(names[-1]).is_final else [*labels, until]
    if until and until not in names:
        raise ComixError(f"the chain {text!r} has no {until} step")
    if not labels:
        raise ComixError("the chain has no steps")
    return labels[: names.index(until) + 1] if until else labels


def is_shared(label: str) -> bool:
    """Whether a label's stage is made once for all jobs."""
    return find_stage(stage_name(label)).is_shared


def scopes(labels: Sequence[str]) -> set[str | None]:
    """The scopes that an option for this chain may have: none, a stage, or a step's number."""
    numbers = range(1, len(labels) + 1)
    return {None, *map(stage_name, labels), *map(str, numbers)}


def applies(override: Override, number: int, labels: Sequence[str]) -> bool:
    """Whether an option goes to the step of this number, counted from 1.

    With no scope, `--backbone.*` goes to the first step, and the rest to each of the last stage's.
    """
    default_scope = "1" if override.section == "backbone" else stage_name(labels[-1])
    scope = override.scope or default_scope
    return scope in (stage_name(labels[number - 1]), str(number))


def plan(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> list[Step]:
    """Work out a chain's steps, and check them as far as is possible without a model.

    Nothing is trained. Within `fetching_nothing`, they are checked only as far as the data is at
    hand.

    Args:
        job: What the steps share.
        labels: The chain, as `parse_chain` returns it.
        overrides: The options that the user gave.

    Returns:
        A step for each label, whose parent is the step before it.
    """
    inputs = job.inputs
    start_run = Run.find(job.start)
    lineage = _lineage_of(start_run)
    resolved = _resolve_chain(job, labels, overrides, lineage)  # first, since it needs no data

    parent = parent_id = ""
    first_stage, _ = resolved[0]
    if first_stage.has_transformer or inputs.earlier:  # or else it makes no use of a model
        parent = job.start
        parent_id = start_run.id if start_run else model_key(job.start)

    steps: list[Step] = []
    lacks = None  # once one step's hash is unknown, so are those of all later steps
    seed = job.seed if job.pretraining_seed is None else job.pretraining_seed
    for index, (label, (stage, settings)) in enumerate(zip(labels, resolved, strict=True)):
        name = stage_name(label)
        data: dict[str, str] = {}
        refits = False
        try:
            data = _checked_hashes(stage, settings, inputs, lineage)
            # Only the last step refits, or a later one would be scored on rows that it had learned.
            refits = index == len(labels) - 1 and _may_refit(settings, inputs)
        except NotFetched as error:
            lacks = str(error)
        if refits:
            data["everything"] = examples_key(inputs.splits.everything)

        if stage.is_final:  # pretraining is over
            seed = job.seed
        step_seed = job.passed_seeds[index] if index < len(job.passed_seeds) else seed

        folder = job.runs
        if stage.is_shared:
            step_seed = _SHARED_SEED
            folder = cache_folder() / "models"
        task = None if stage.uses in ("parallel", "shared") else inputs.task
        code = [name, REVISION, stage.revision]
        choices = [result_settings(stage.sections, settings), task, inputs.pair.settings, step_seed]
        step_hash = "*" if lacks else digest([code, choices, data, parent_id])[:_HASH_DIGITS]
        step_id = f"{name}-{step_hash}"
        lineage = (*lineage, label)
        step = Step(
            id=step_id,
            name=name,
            stage=stage,
            settings=settings,
            data=data,
            seed=step_seed,
            parent=parent,
            lineage=lineage,
            folder=folder / step_id,
            refits=refits,
            lacks=lacks,
        )
        steps.append(step)
        parent = str(step.folder)
        parent_id = step.id
    return steps


def describe(job: Job, labels: Sequence[str], overrides: Sequence[Override] = ()) -> JsonObject:
    """List what decides a chain's result, but for its seed and the contents of its data.

    The arguments are those of `plan`. A step's keys begin with its number, as in "1.model.lr".
    """
    start_run = Run.find(job.start)
    resolved = _resolve_chain(job, labels, overrides, _lineage_of(start_run))
    backbone = start_run.id if start_run else job.start
    description: JsonObject = {"backbone": backbone, "revision": REVISION}
    for number, (stage, settings) in enumerate(resolved, 1):
        step_facts = result_settings(stage.sections, settings) | {"revision": stage.revision}
        if stage.uses == "parallel":
            step_facts["parallel"] = list(job.inputs.parallel)
        if stage.is_shared and job.inputs.shared_text:
            step_facts["parallel"] = list(job.inputs.shared_text.names)
        description |= {f"{number}.{name}": value for name, value in step_facts.items()}
    return description


def _lineage_of(run: Run | None) -> tuple[str, ...]:
    """The labels of the steps that made a model. A pretrained backbone has no run, and so none."""
    return tuple(run.chain.split(",")) if run else ()


def _checked_hashes(
    stage: Stage, settings: Settings, inputs: Inputs, lineage: Sequence[str]
) -> dict[str, str]:
    """Check that a step's options suit the data, and return the hashes of all that it reads."""
    hashes = inputs.hashes(stage.uses)
    for section, options_class in stage.sections.items():
        options = options_class(**settings.get(section, {}))
        options.check(inputs, list(map(stage_name, lineage)))
        hashes |= options.reads(inputs)
    return hashes


def _may_refit(settings: Settings, inputs: Inputs) -> bool:
    """Whether refitting is asked for, suits the task, and has any set-aside rows to add."""
    is_asked_for = settings.get("model", {}).get("refit")
    if not (is_asked_for and TASKS[inputs.task].has_labels):
        return False
    return len(inputs.splits.everything) > len(inputs.splits.train)


def _resolve_chain(
    job: Job, labels: Sequence[str], overrides: Sequence[Override], lineage: Sequence[str]
) -> list[tuple[Stage, Settings]]:
    """Check that the stages suit each other and the task, and return each with its settings."""
    stages = [find_stage(stage_name(label)) for label in labels]
    for override in overrides:
        if override.scope not in scopes(labels):
            raise ComixError(f"--{override.scope}.* matches no step of {','.join(labels)}")

    task = job.inputs.task
    earlier = list(map(stage_name, lineage))
    resolved = []
    for number, (label, stage) in enumerate(zip(labels, stages, strict=True), 1):
        name = stage_name(label)
        if stage.once and name in earlier:
            raise ComixError(
                f"step {number} repeats {name}, which a model can go through only once"
            )
        if stage.is_shared and earlier:
            raise ComixError(f"{name} serves every job, so it must come first, on a backbone")
        if len(labels) > 1 and not stage.has_transformer:
            raise ComixError(f"{name} has no transformer, so it is a chain by itself")
        if stage.needs not in (None, TASKS[task].model):
            suited = [task_name for task_name, spec in TASKS.items() if spec.model == stage.needs]
            raise ComixError(f"the {name} stage is for {', '.join(suited)}, but TASK is {task}")

        typed = [override.settings for override in overrides if applies(override, number, labels)]
        resolved.append((stage, _resolve_step(job, label, stage, merge(*typed), earlier)))
        earlier.append(name)
    return resolved


def _resolve_step(
    job: Job, label: str, stage: Stage, user_settings: Settings, earlier: Sequence[str]
) -> Settings:
    """Give each of a step's options its value: the user's, the YAML's, or else the default."""
    name, _, variant = label.partition(":")
    profile = job.profile
    sections = selectors(job.inputs.task, job.inputs.pair)
    layers = [stage.settings(profile.name, sections, variant, earlier)]
    if not earlier and profile.backbone_options and "backbone" in stage.sections:
        layers.append({"backbone": profile.backbone_options})

    has_budget = {"tokens", "epochs"} & user_settings.get("data", {}).keys()
    if stage.lacks_profile(profile.name) and not has_budget:
        raise ComixError(
            f"the {name} stage has no settings for the profile {profile.name}. Name "
            f"another PROFILE, or give its options, with a budget: --{name}.data.tokens=N"
        )
    return resolve(name, stage.sections, merge(*layers, user_settings))
