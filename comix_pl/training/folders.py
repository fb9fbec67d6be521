"""Write the model folder that a step leaves."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import torch

from comix_pl.atomic import atomic, writing
from comix_pl.data.datasets import is_public
from comix_pl.data.generated import write_generated
from comix_pl.data.model_data import data_path, moved_data, relative_path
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
    """What a step has come to.

    Attributes:
        sets: The names of the data that it read.
        keys: The `text_keys` of what it learned from.
        validation_keys: Those of what chose or calibrated it.
        refitted: The parts that were fitted again after scoring: linear, and maybe transformer.
        others: The scores of other tasks' best models, by the folder that each is saved in.
        trainer_settings: Those of a user's own Trainer, in place of the step's.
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
    """Without a `work` folder, it was the user's own Trainer that trained."""
    run, report = _record(job, step, trained, target), trained.report
    details = Details(
        trained.meter.curves, report.outputs, report.attention, [], report.confidences
    )
    store = job.inputs.store
    seen = Seen(
        fingerprints(trained.keys), fingerprints(trained.validation_keys), job.inputs.seen.trained
    )
    seen |= Seen.load(Path(step.parent), store) if run.parent else Seen()
    with writing(target), atomic(target, work) as folder:
        folder.mkdir()
        trained.model.save(folder)
        if not work:  # the step's hash knows nothing of that Trainer
            run = replace(run, id=f"{run.stage}-{digest([run.id, checksums(folder)])[:12]}")
        write_generated(trained.generated, run.id, store)
        for saved, scores in trained.others.items():
            own = replace(run, id=f"{run.id}-{saved.name}", task=saved.name, scores=scores)
            moved = saved.replace(folder / f"best-{saved.name}")
            inputs = moved_data(run, target, target / moved.name)
            _seal(moved, replace(own, samples=[], confusion={}, columns={}, inputs=inputs))
            seen.save(own.id, store)
        seen.save(run.id, store)
        if shares_texts(job, trained.sets):
            details.save(folder)
            _seal(folder, run)
        else:
            Details(details.curves).save(folder)
            sealed = _seal(folder, replace(run, samples=[]))
            replace(details, samples=run.samples).save_locally(sealed, store)


def _record(job: Job, step: Step, trained: Trained, folder: Path) -> Run:
    inputs, model, report = job.inputs, trained.model, trained.report
    parent = read_record(Path(step.parent)) if Run.find(step.parent) else None
    parts = inputs.sizes(step.stage.uses)
    if trained.generated:
        parts["made"] = {"examples": len(trained.generated), "unusable": 0}
    learned = inputs.splits.everything if trained.refitted else inputs.splits.train
    return Run(
        id=step.id,
        task=model.task,
        predictor=model.blend.uses if model.blend else "transformer",
        settings=step.settings
        | ({"trainer": dict(own)} if (own := trained.trainer_settings) else {}),
        inputs=inputs.describe()
        | {"sets": list(trained.sets), "data_path": data_path(inputs.data, folder)}
        | {"data_dir": relative_path(inputs.store.root, folder)},
        data=step.data,
        parts=parts,
        definition=inputs.pair.settings,
        columns=inputs.data_set.columns,
        text_preparation=list(model.tokenizer.preparation) if isinstance(model, Model) else [],
        versions={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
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
        parent=parent and _ancestry(parent, job),
        refitted=list(trained.refitted),
        learned_from=inputs.remembered + len(learned) if model.blend else None,
        tag_spellings=(inputs.earlier.run.tag_spellings if inputs.earlier else {})
        | inputs.data_set.tag_spellings,
        **facts(job, step),
    )


def _ancestry(record: JsonObject, job: Job) -> JsonObject:
    """A parent's record for its child to hold, without any texts of the user's own."""
    return record | {
        "samples": record["samples"] if shares_texts(job, Run.of(record).sets) else [],
        "parent": record["parent"] and _ancestry(record["parent"], job),
    }


def _seal(folder: Path, run: Run) -> Run:
    """Add the model's record with the files' checksums, and its card."""
    (run := replace(run, files=checksums(folder))).save(folder)
    write_card(folder, run)
    return run
