"""A step's LightningModule and DataModule, and the model folder that they leave."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import torch

from comix_pl.atomic import atomic, writing
from comix_pl.chain.data.own import data_path
from comix_pl.chain.plan import Job, Step
from comix_pl.corpora.datasets import is_public
from comix_pl.corpora.generated import read_generated, write_generated
from comix_pl.corpora.seen import Seen
from comix_pl.errors import ComixError
from comix_pl.hashing import digest
from comix_pl.jsons import JsonObject
from comix_pl.reports.card import write_card
from comix_pl.reports.details import Details
from comix_pl.runs import Run, checksums, read_record
from comix_pl.training import hardware
from comix_pl.training.distributed import processes
from comix_pl.training.preflight import construct, open_parent

_LIBRARIES = ("comix-pl", "torch", "lightning", "transformers", "sacrebleu", "pyphonetics")


class Assembly:
    """What `comix_pl.stage` returns, and what the runner trains.

    Attributes:
        sets: The names of the data that the step reads.
        shares_texts: Whether its texts may go to a logger and into the folder.
        facts: What its record and its logger's config have in common.
    """

    def __init__(self, job: Job, step: Step) -> None:
        self._job, self._step, self.parent = job, step, Run.find(step.parent)
        seed = job.seed + 1000 * step.repeat  # a second pass sees the data in another order
        torch.manual_seed(seed)
        self.module, self.datamodule = construct(job, step, open_parent(job, step), seed)
        self.datamodule.generated = read_generated(Path(step.parent))
        self.module.generated = list(self.datamodule.generated)
        self.sets = list(dict.fromkeys(self.datamodule.set_names))
        self.shares_texts = job.share_texts or all(map(is_public, self.sets))
        self.facts: JsonObject = {
            "stage": step.name,
            "chain": ",".join(step.lineage),
            "pair": job.inputs.pair.name,
            "profile": job.profile.name,
            "seed": job.seed,
            "backbone": self.parent.backbone if self.parent else step.parent,
        }

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write a new model folder with the present weights, after `Trainer.fit`."""
        path = Path(folder)
        if self.datamodule.trainer is None:
            raise ComixError("there is nothing to save before `Trainer.fit`")
        if processes.broadcast(path.exists()):
            raise ComixError(f"{path} exists already; name a new folder")
        self.write(path)
        return path

    def write(
        self,
        target: Path,
        work: Path | None = None,
        others: Mapping[Path, dict[str, float]] | None = None,
    ) -> None:
        """With a `work` folder, the runner has trained it. `others` are other tasks' models."""
        if not processes.is_global_zero():
            return
        module, run = self.module, self._record(target)
        details = Details(module.meter.curves, module.report.outputs, module.report.attention)
        seen = Seen.load(Path(self._step.parent)) | Seen.of(self.datamodule.training_keys())
        with writing(target), atomic(target, work) as folder:
            module.model.save(folder)
            write_generated(folder, module.generated)
            if not work:  # the step's hash knows nothing of the user's Trainer
                run = replace(run, id=f"{run.stage}-{digest([run.id, checksums(folder)])[:12]}")
            for saved, scores in (others or {}).items():
                own = replace(run, id=f"{run.id}-{saved.name}", task=saved.name, scores=scores)
                moved = saved.replace(folder / f"best-{saved.name}")
                _seal(moved, replace(own, samples=[], confusion={}, columns={}), seen)
            if self.shares_texts:
                details.save(folder)
                _seal(folder, run, seen)
            else:
                Details(details.curves).save(folder)
                sealed = _seal(folder, replace(run, samples=[]), seen)
                replace(details, samples=run.samples).save_locally(sealed, self._job.inputs.store)

    def _record(self, folder: Path) -> Run:
        step, inputs, module = self._step, self._job.inputs, self.module
        trainer, report = module.trainer, module.report
        parent = read_record(Path(step.parent)) if self.parent else None
        return Run(
            id=step.id,
            task=module.model.task,
            settings=step.settings,
            inputs=inputs.describe()
            | {"sets": self.sets, "data_path": data_path(inputs.data, folder)},
            data=step.data,
            parts=inputs.sizes(step.stage.uses),
            columns=inputs.data_set.columns,
            text_preparation=list(module.model.tokenizer.preparation),
            versions={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
            scores=report.scores,
            signatures=report.signatures,
            samples=report.samples,
            confusion=report.confusion,
            cost={
                "tokens": module.meter.tokens,
                "training_seconds": round(module.meter.seconds, 1),
                "seconds": round(module.meter.elapsed, 1),
                "peak_memory_gb": hardware.peak_memory_gb(),
                "hardware": hardware.describe(trainer.strategy.root_device),
                "precision": trainer.precision,
                "processes": trainer.world_size,
            },
            parent=parent and _ancestry(parent, self._job.share_texts),
            **self.facts,
        )


def _ancestry(record: JsonObject, share_texts: bool) -> JsonObject:
    """A parent's record for its child to hold, without any texts of the user's own."""
    is_shared = share_texts or all(map(is_public, Run.of(record).sets))
    return record | {
        "samples": record["samples"] if is_shared else [],
        "parent": record["parent"] and _ancestry(record["parent"], share_texts),
    }


def _seal(folder: Path, run: Run, seen: Seen) -> Run:
    """Add what the model has seen, its record with the files' checksums, and its card."""
    seen.save(folder)
    (run := replace(run, files=checksums(folder))).save(folder)
    write_card(folder, run)
    return run
