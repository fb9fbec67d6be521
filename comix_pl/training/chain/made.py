"""The stages that the user made by name, which the default chain then builds on.

`made.yaml`, among the runs, has the latest such steps for each task, profile, pair and data. It
records how they were asked for, and not only their folders. So they stay steps of the chain, and
are made again if their data changes.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import yaml
from pydantic import TypeAdapter

from comix_pl.atomic import atomic, locked
from comix_pl.data.datasets import is_public
from comix_pl.errors import ComixError
from comix_pl.training.chain.overrides import Override, named_overrides
from comix_pl.training.chain.plan import Job, Step, applies
from comix_pl.types import JsonObject

FILE = "made.yaml"
_HEADING = """\
# Stages that were made by name. The default chain for the same job starts with them.
# Delete an entry, or this file, to leave them out. CHAIN or FROM does so for one command.
"""
# The arguments that bear on such a stage, and that a later command need not repeat.
_ARGUMENTS = (
    "backbone",
    "parent",
    "parallel",
    "parallel_columns",
    "parallel_header",
    "parallel_sheet",
    "parallel_separator",
    "lexicon",
)


@dataclass(frozen=True)
class MadeStep:
    """A step that was made by name.

    Attributes:
        stage: Its label, with any variant.
        folder: The name of its folder, among the runs.
        options: What the user gave it, by `section.name`.
    """

    stage: str
    folder: str
    seed: int
    options: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Made:
    """An entry of `made.yaml`: the steps that were made for one job.

    Attributes:
        job: Its task, profile, pair and data, as `job_key` gives them.
        arguments: The job's arguments that a later command inherits.
    """

    job: dict[str, str]
    steps: list[MadeStep]
    arguments: JsonObject = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        job: Job,
        arguments: Mapping[str, object],
        steps: Sequence[Step],
        overrides: Sequence[Override],
    ) -> Self:
        """The entry for a chain's steps, with the arguments and options that the user gave."""
        labels = [step.lineage[-1] for step in steps]
        made_steps = []
        for number, (label, step) in enumerate(zip(labels, steps, strict=True), 1):
            options = {
                f"{override.section}.{override.name}": override.value
                for override in overrides
                if applies(override, number, labels)
            }
            folder = str(step.folder) if step.stage.is_shared else step.folder.name
            made_steps.append(MadeStep(label, folder, step.seed, options))
        kept = {name: arguments[name] for name in _ARGUMENTS if arguments.get(name) is not None}
        start_argument = "parent" if "parent" in kept else "backbone"
        kept[start_argument] = job.start
        return cls(job_key(job), made_steps, kept)

    @property
    def labels(self) -> list[str]:
        return [step.stage for step in self.steps]

    @property
    def overrides(self) -> list[Override]:
        """The steps' options, each for the step of its number."""
        options: JsonObject = {}
        for number, step in enumerate(self.steps, 1):
            options |= {f"{number}.{name}": value for name, value in step.options.items()}
        return named_overrides(options)


def job_key(job: Job) -> dict[str, str]:
    """What tells one job's entry from another's. A path is relative to the runs folder's parent."""
    inputs = job.inputs
    data = inputs.data
    path = Path(data).expanduser()
    if data and not is_public(data) and path.exists():
        data = os.path.relpath(path.resolve(), job.runs.resolve().parent)
    return {
        "task": inputs.task,
        "profile": job.profile.name,
        "pair": inputs.pair.name,
        "data": data,
    }


def read_made(runs: Path) -> list[Made]:
    """The entries of `made.yaml` in a runs folder, or none if there is no such file."""
    file = runs / FILE
    if not file.is_file():
        return []
    try:
        return TypeAdapter(list[Made]).validate_python(yaml.safe_load(file.read_bytes()) or [])
    except (yaml.YAMLError, ValueError) as error:
        raise ComixError(f"{file} cannot be read; mend it or delete it: {error}") from error


def record_made(made: Made, runs: Path) -> None:
    """Write an entry to `made.yaml`, in place of the same job's earlier entry.

    The earlier entry stays if it has these very steps, since it may go on from them.
    """
    with locked(runs / f".{FILE}.lock"):
        entries = read_made(runs)
        for entry in entries:
            folders = [step.folder for step in entry.steps]
            if entry.job == made.job and made.steps[-1].folder in folders:
                return
        entries = [*(entry for entry in entries if entry.job != made.job), made]
        text = yaml.safe_dump(list(map(asdict, entries)), sort_keys=False, allow_unicode=True)
        with atomic(runs / FILE) as draft:
            draft.write_text(_HEADING + text, encoding="utf-8")
