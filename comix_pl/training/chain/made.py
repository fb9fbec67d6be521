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
    """`stage` has any variant, and `options` are those that the user gave it."""

    stage: str
    folder: str
    seed: int
    options: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Made:
    """The steps that were made for one `job`: its task, profile, pair and data."""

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
        labels = [step.lineage[-1] for step in steps]
        made_steps = []
        for number, (label, step) in enumerate(zip(labels, steps, strict=True), 1):
            typed = (override for override in overrides if applies(override, number, labels))
            options = {f"{o.section}.{o.name}": o.value for o in typed}
            made_steps.append(MadeStep(label, step.folder.name, step.seed, options))
        kept = {name: arguments[name] for name in _ARGUMENTS if arguments.get(name) is not None}
        kept["parent" if "parent" in kept else "backbone"] = job.start
        return cls(job_key(job), made_steps, kept)

    @property
    def labels(self) -> list[str]:
        return [step.stage for step in self.steps]

    @property
    def overrides(self) -> list[Override]:
        """The steps' options, each for the step of its number."""
        numbered = enumerate(self.steps, 1)
        return named_overrides(
            {f"{n}.{name}": value for n, step in numbered for name, value in step.options.items()}
        )


def job_key(job: Job) -> dict[str, str]:
    inputs, path = job.inputs, Path(job.inputs.data).expanduser()
    is_file = bool(inputs.data) and not is_public(inputs.data) and path.exists()
    return {
        "task": inputs.task,
        "profile": job.profile.name,
        "pair": inputs.pair.name,
        "data": os.path.relpath(path.resolve(), job.runs.resolve().parent)
        if is_file
        else inputs.data,
    }


def read_made(runs: Path) -> list[Made]:
    if not (file := runs / FILE).is_file():
        return []
    try:
        return TypeAdapter(list[Made]).validate_python(yaml.safe_load(file.read_bytes()) or [])
    except (yaml.YAMLError, ValueError) as error:
        raise ComixError(f"{file} cannot be read; mend it or delete it: {error}") from error


def record_made(made: Made, runs: Path) -> None:
    """It replaces the job's entry, unless that has these very steps and goes on from them."""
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
