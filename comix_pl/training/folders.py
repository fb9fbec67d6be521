"""Write the model folder that a step leaves."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import torch

from comix_pl.atomic import atomic, reporting_write_errors
from comix_pl.data.datasets import is_public
from comix_pl.data.generated import write_generated
from comix_pl.data.model_data import data_path, inputs_for_copy, relative_path
from comix_pl.data.seen import Seen, fingerprints
from comix_pl.examples import Translation
from comix_pl.hashing import digest
from comix_pl.models.model import Model
from comix_pl.prediction.model import LinearOnly
from comix_pl.reports.card import write_card
from comix_pl.reports.details import Details
from comix_pl.runs import Run, checksums, read_record
from comix_pl.training import hardware
from comix_pl.training.callbacks import Meter
from comix_pl.training.chain.plan import Job, Step
from comix_pl.training.scoring import Report
from comix_pl.types import JsonObject

_LIBRARIES = ("comix-pl", "torch", "lightning", "transformers", "sacrebleu", "pyphonetics")


@dataclass
class Trained:
    """The result of a step, from which its folder is written.

    Attributes:
        sets: The names of the data that it read.
        keys: The `text_keys` of what it learned from.
        validation_keys: The `text_keys` of what chose or calibrated it.
        generated: Examples that it hands on to the next fine-tuning.
        others: The scores of other tasks' best models, by the folder that each is saved in.
        trainer_settings: The settings of a Trainer that the user made, in place of the step's.
        refitted: The parts that were fitted again after scoring: linear, and maybe transformer.
    """

    model: Model | LinearOnly
    report: Report
    sets: Sequence[str]
    keys: Iterable[str]
    validation_keys: Iterable[str]
    generated: Sequence[Translation] = ()
    others: Mapping[Path, dict[str, float]] = field(default_factory=dict)
    meter: Meter = field(default_factory=Meter)
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    precision: str = "32-true"
    processes: int = 1
    trainer_settings: Mapping[str, object] = field(default_factory=dict)
    refitted: Sequence[str] = ()


def shares_texts(job: Job, sets: Iterable[str]) -> bool:
    """Whether a step's texts may go to a logger and into its folder."""
    return job.share_texts or all(map(is_public, sets))


def facts(job: Job, step: Step) -> JsonObject:
    """What a step's record and its logger's config have in common."""
    parent = Run.find(step.parent)
    return {
        "stage": step.name,
        "chain": ",".join(step.lineage),
        "pair": job.inputs.pair.name,
        "direction": job.pair_for(step).direction,
        "profile": job.profile.name,
        "seed": step.seed,
        "backbone": parent.backbone if parent else step.parent,
    }


def write_folder(job: Job, step: Step, trained: Trained, target: Path, work: Path | None) -> None:
    """Write a model folder, whole or not at all: weights, record, details and card.

    The fingerprints of the texts that the model has seen go into the store. So do its samples and
    outputs, unless the job may share its texts.

    Args:
        job: The job that the step is part of.
        step: The step that was run.
        trained: Its result.
        target: The folder to write.
        work: The step's work folder, or None if the user trained with a Trainer of theirs.
    """
    run = _record(job, step, trained, target)
    details = Details(
        curves=trained.meter.curves,
        outputs=trained.report.outputs,
        attention=trained.report.attention,
        confidences=trained.report.confidences,
    )
    store = job.inputs.store
    seen = Seen(
        trained=fingerprints(trained.keys),
        validated=fingerprints(trained.validation_keys),
        at_start=job.inputs.trained_before.trained,
    )
    seen |= Seen.load(Path(step.parent), store) if run.parent else Seen()
    with reporting_write_errors(target), atomic(target, work) as folder:
        folder.mkdir()
        trained.model.save(folder)
        if not work:  # the step's hash knows nothing of the user's Trainer
            run = replace(run, id=f"{run.stage}-{digest([run.id, checksums(folder)])[:12]}")
        write_generated(trained.generated, run.id, store)
        for saved, scores in trained.others.items():
            task = saved.name
            subfolder = saved.replace(folder / f"best-{task}")
            task_run = replace(
                run,
                id=f"{run.id}-{task}",
                task=task,
                scores=scores,
                samples=[],
                confusion={},
                columns={},
                inputs=inputs_for_copy(run, target, target / subfolder.name),
            )
            _seal(subfolder, task_run)
            seen.save(task_run.id, store)
        seen.save(run.id, store)
        if shares_texts(job, trained.sets):
            details.save(folder)
            _seal(folder, run)
        else:
            Details(details.curves).save(folder)
            sealed = _seal(folder, replace(run, samples=[]))
            replace(details, samples=run.samples).save_locally(sealed, store)


def _record(job: Job, step: Step, trained: Trained, folder: Path) -> Run:
    """The step's record, but for its files' checksums. Paths in it are relative to `folder`."""
    inputs = job.inputs
    model = trained.model
    report = trained.report
    parent = read_record(Path(step.parent)) if Run.find(step.parent) else None
    parts = inputs.sizes(step.stage.uses)
    if trained.generated:
        parts["made"] = {"examples": len(trained.generated), "unusable": 0}
    learned = inputs.splits.everything if trained.refitted else inputs.splits.train
    settings = dict(step.settings)
    if trained.trainer_settings:
        settings["trainer"] = dict(trained.trainer_settings)
    described_inputs = inputs.describe() | {
        "sets": list(trained.sets),
        "data_path": data_path(inputs.data, folder),
        "data_dir": relative_path(inputs.store.root, folder),
    }
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    earlier_spellings = inputs.earlier.run.tag_spellings if inputs.earlier else {}
    return Run(
        id=step.id,
        task=model.task,
        predictor=model.blend.uses if model.blend else "transformer",
        settings=settings,
        inputs=described_inputs,
        data=step.data,
        parts=parts,
        definition=inputs.pair.stored,
        columns=inputs.data_set.columns,
        text_preparation=list(model.tokenizer.preparation) if isinstance(model, Model) else [],
        versions=versions,
        scores=report.scores,
        signatures=report.signatures,
        samples=report.samples,
        confusion=report.confusion,
        cost={
            "tokens": trained.meter.tokens,
            "training_seconds": round(trained.meter.seconds, 1),
            "seconds": round(trained.meter.elapsed, 1),
            "peak_memory_gb": hardware.peak_memory_gb(),
            "hardware": hardware.describe(trained.device),
            "precision": trained.precision,
            "processes": trained.processes,
        },
        parent=_without_private_samples(parent, job) if parent else None,
        refitted=list(trained.refitted),
        learned_from=inputs.remembered + len(learned) if model.blend else None,
        tag_spellings=earlier_spellings | inputs.data_set.tag_spellings,
        **facts(job, step),
    )


def _without_private_samples(record: JsonObject, job: Job) -> JsonObject:
    """A parent's record for its child to hold, with none of the user's texts in any ancestor's."""
    parent = record["parent"]
    return record | {
        "samples": record["samples"] if shares_texts(job, Run.of(record).sets) else [],
        "parent": _without_private_samples(parent, job) if parent else parent,
    }


def _seal(folder: Path, run: Run) -> Run:
    """Write the model's record, with the files' checksums, and its card. Returns that record."""
    sealed = replace(run, files=checksums(folder))
    sealed.save(folder)
    write_card(folder, sealed)
    return sealed
