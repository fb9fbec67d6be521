"""Run the steps of a chain. For each: open the parent, train, score, and leave a model folder."""

import logging
import platform
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer

from comix_pl.atomic import atomic, writing
from comix_pl.chain.data.own import data_path
from comix_pl.chain.placement import Placement
from comix_pl.chain.plan import Job, Step
from comix_pl.corpora.datasets import is_public
from comix_pl.corpora.made import read_made, write_made
from comix_pl.corpora.seen import Seen
from comix_pl.models.internals import limit_kernel_cache
from comix_pl.reports.card import write_card
from comix_pl.reports.details import Details
from comix_pl.reports.series import SERIES, series
from comix_pl.runs import Run, checksums, read_record
from comix_pl.training import hardware, workfolder
from comix_pl.training.checkpoints import Checkpoints, exiting_on_sigterm
from comix_pl.training.data.base import StageData
from comix_pl.training.distributed import processes
from comix_pl.training.module import Report, StageModule
from comix_pl.training.preflight import construct, open_parent
from comix_pl.training.progress import Progress
from comix_pl.training.tracking import log_report, tracked
from comix_pl.training.trainers import new_trainer

log = logging.getLogger(__name__)

_LIBRARIES = ("comix-pl", "torch", "lightning", "transformers", "sacrebleu", "pyphonetics")


def run_chains(chains: Sequence[tuple[Job, Sequence[Step], int]], placement: Placement) -> None:
    """Run the stale ones among each chain's first so many steps."""
    job = chains[0][0]
    log.info("profile %s: %s", job.profile.name, job.profile.note)
    log.info("task %s, on %s", job.inputs.task, job.inputs.data)
    first = chains[0][1][0].settings["trainer"]
    limit_kernel_cache(hardware.precision(first["accelerator"], first["precision"]))
    trained: set[str] = set()
    with exiting_on_sigterm():
        for job, steps, count in chains:
            if len(chains) > 1:
                log.info("chain %s, seed %d", ",".join(steps[-1].lineage), job.seed)
            for number in range(count):
                _run_if_stale(job, steps, number, placement, trained)
    if processes.is_global_zero():
        workfolder.tidy(job.runs)


def _run_if_stale(
    job: Job, steps: Sequence[Step], number: int, placement: Placement, trained: set[str]
) -> None:
    """`trained` are the steps that this command has run, which `force` does not run again."""
    step, chain = steps[number], ",".join(steps[-1].lineage)
    is_forced = job.force and step.id not in trained
    if processes.broadcast(step.done) and not is_forced:
        return
    log.info("step %d of %d: %s from %s", number + 1, len(steps), step.lineage[-1], step.parent)
    group = f"{job.profile.name}/{job.inputs.task}/{chain}/seed{job.seed}"
    with workfolder.claimed(step.folder) as work, redirect_stdout(sys.stderr):
        if is_forced or not processes.broadcast(step.done):  # another job may have just finished it
            _run(job, step, placement, group, work)
    trained.add(step.id)


def _run(job: Job, step: Step, placement: Placement, group: str, work: Path) -> None:
    progress = Progress(step.name)
    seed = job.seed + 1000 * step.repeat  # a second pass sees the data in another order
    torch.manual_seed(seed)
    parent = Run.find(step.parent)
    module, data = assemble(job, step, seed)
    module.task, module.made = parent.task if parent else None, list(data.made)
    sets = list(dict.fromkeys(data.set_names))
    progress.shares_texts = shares_texts = job.share_texts or all(map(is_public, sets))
    facts: dict[str, Any] = {
        "stage": step.name,
        "chain": ",".join(step.lineage),
        "pair": job.inputs.pair.name,
        "profile": job.profile.name,
        "seed": job.seed,
        "backbone": parent.backbone if parent else step.parent,
    }
    minutes = step.settings["trainer"]["checkpoint_minutes"]
    checkpoints = Checkpoints(work, minutes, seed, sharded=placement.strategy == "fsdp")
    config = facts | step.settings | {"task": job.inputs.task, "parent": parent and parent.id}
    config[SERIES] = series(facts["chain"], job.inputs.task, sets, step.data)
    tracking = (
        tracked(job.runs, work, group, config) if processes.is_global_zero() else nullcontext(False)
    )
    with tracking as logger:
        callbacks = [progress, *module.callbacks(), checkpoints]
        trainer = new_trainer(step.settings["trainer"], placement, logger, callbacks)
        others = _train(trainer, module, data, checkpoints, work)
        report = _conclude(trainer, module, data)
        log_report(trainer, "final", report, shares_texts)
    if not processes.is_global_zero():
        return

    run = Run(
        id=step.id,
        task=module.task,
        settings=step.settings,
        inputs=job.inputs.describe()
        | {"sets": sets, "data_path": data_path(job.inputs.data, step.folder)},
        data=step.data,
        parts=job.inputs.sizes(step.stage.uses),
        columns=job.inputs.data_set.columns,
        text_preparation=list(module.model.codec.preparation),
        versions={"python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        scores=report.scores,
        signatures=report.signatures,
        samples=report.samples,
        confusion=report.confusion,
        cost={
            "tokens": progress.tokens,
            "training_seconds": round(progress.seconds, 1),
            "seconds": round(progress.elapsed, 1),
            "peak_memory_gb": hardware.peak_memory_gb(),
            "hardware": hardware.describe(trainer.strategy.root_device),
            "precision": trainer.precision,
            "processes": placement.processes,
        },
        parent=_ancestry(read_record(Path(step.parent)), job.share_texts) if parent else None,
        **facts,
    )
    details = replace(report.details, curves=progress.curves)
    seen = Seen.load(Path(step.parent)) | Seen.of(data.training_keys())
    with writing(step.folder), atomic(step.folder, work) as folder:
        module.model.save(folder)
        write_made(folder, module.made)
        for task, scores in others.items():
            other = replace(run, id=f"{run.id}-{task}", task=task, scores=scores, samples=[])
            _seal((work / task).replace(folder / f"best-{task}"), replace(other, columns={}), seen)
        if shares_texts:
            details.save(folder)
            _seal(folder, run, seen)
        else:
            Details(details.curves).save(folder)
            sealed = _seal(folder, replace(run, samples=[]), seen)
            replace(details, samples=run.samples).save_locally(sealed, job.inputs.store)


def _ancestry(record: dict[str, Any], share_texts: bool) -> dict[str, Any]:
    """A parent's record for its child to hold, without any texts of the user's own."""
    is_shared = share_texts or all(map(is_public, Run(**record).sets))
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


def assemble(job: Job, step: Step, seed: int) -> tuple[StageModule, StageData]:
    module, data = construct(job, step, open_parent(job, step), seed)
    data.made = read_made(Path(step.parent))
    data.plan()
    return module, data


def _train(
    trainer: Trainer, module: StageModule, data: StageData, checkpoints: Checkpoints, work: Path
) -> dict[str, dict[str, float]]:
    """Leave the chosen weights in place. Other tasks' best go into `work`; returns their scores."""
    module.trainer = trainer
    module.begin(data)
    if not data.batches:
        trainer.validate(module, datamodule=data, verbose=False)
        return {}
    # Only now, because `begin` may have laid the batches out again.
    trainer.fit_loop.epoch_loop.max_steps = len(data.batches)
    trainer.val_check_interval = len(data.batches) // max(data.validations, 1)
    if not data.validations:
        trainer.limit_val_batches = 0
    resume = checkpoints.resume if checkpoints.resumable() else None
    if resume:
        log.info("resuming from %s", resume)
    others = {}
    with module.fitting(data):
        trainer.fit(module, datamodule=data, ckpt_path=resume, weights_only=True)
        for choice in reversed(checkpoints.choices):
            checkpoints.restore(module, choice)
            module.adopt(choice)
            if choice != checkpoints.choices[0] and processes.is_global_zero():
                with writing(work / choice):
                    module.model.save(work / choice)
                others[choice] = module.report.scores
    return others


def _conclude(trainer: Trainer, module: StageModule, data: StageData) -> Report:
    final = module.eval().to(trainer.strategy.root_device).conclude(data)
    return Report(
        module.report.scores | final.scores,
        module.report.signatures | final.signatures,
        final.samples or module.report.samples,
        final.confusion or module.report.confusion,
        final.details,
    )
