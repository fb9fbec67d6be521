"""Run the steps of a chain. For each: open the parent, train, score, and leave a model folder."""

import logging
import platform
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import transformers
from filelock import FileLock, Timeout
from lightning import Trainer
from lightning.pytorch.utilities.exceptions import SIGTERMException

from comix_pl.atomic import PARTIAL, atomic, writing
from comix_pl.chain.options import Settings
from comix_pl.chain.placement import Placement
from comix_pl.chain.plan import Job, Step
from comix_pl.corpora.made import read_made, write_made
from comix_pl.errors import ComixError
from comix_pl.reports.card import write_card
from comix_pl.reports.details import Details
from comix_pl.runs import RECORD, Run
from comix_pl.tasks.registry import TASKS
from comix_pl.training import hardware, memory, processes
from comix_pl.training.checkpoints import Checkpoints
from comix_pl.training.datamodule import StageData
from comix_pl.training.module import Report, StageModule
from comix_pl.training.progress import Progress
from comix_pl.training.tracking import log_report, tracked
from comix_pl.training.trainers import new_trainer

log = logging.getLogger(__name__)

_LIBRARIES = ("comix-pl", "torch", "lightning", "transformers", "sacrebleu", "pyphonetics")


def run_chains(
    chains: Sequence[tuple[Job, Sequence[Step], int]],
    settings: Mapping[str, Settings],
    placement: Placement,
) -> None:
    """Run the stale ones among each chain's first so many steps. `settings` are resolved, by id."""
    job = chains[0][0]
    log.info("profile %s: %s", job.profile.name, job.profile.note)
    log.info("task %s, on %s", job.inputs.task, job.inputs.data)
    transformers.logging.disable_progress_bar()
    first = settings[chains[0][1][0].id]["trainer"]
    memory.tune_heap(hardware.precision(first["accelerator"], first["precision"]))
    for job, steps, count in chains:
        if len(chains) > 1:
            log.info("chain %s, seed %d", ",".join(steps[-1].lineage), job.seed)
        _run_steps(job, steps, settings, count, placement)


def _run_steps(
    job: Job,
    steps: Sequence[Step],
    settings: Mapping[str, Settings],
    count: int,
    placement: Placement,
) -> None:
    group = f"{job.profile.name}/{job.inputs.task}/{','.join(steps[-1].lineage)}/seed{job.seed}"
    for number, step in enumerate(steps[:count], 1):
        if processes.agreed(step.done):
            continue
        log.info("step %d of %d: %s from %s", number, len(steps), step.lineage[-1], step.parent)
        work = job.runs / ".unfinished" / step.id
        try:
            with _claimed(work, step), redirect_stdout(sys.stderr):
                if not processes.agreed(step.done):  # another job may have just finished it
                    _run(job, step, settings[step.id], placement, group, work)
        except SIGTERMException:  # Lightning would exit with 0, and make would go on
            sys.exit(128 + signal.SIGTERM)


@contextmanager
def _claimed(work: Path, step: Step) -> Iterator[None]:
    """Keep other jobs away from the step's `work` folder, and clear it once the step is done."""
    work.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        lock = FileLock(work.with_suffix(".lock"), timeout=0)
        if processes.leads():
            with suppress(Timeout):
                held.enter_context(lock)
        if not processes.agreed(lock.is_locked):
            raise ComixError(f"another process is training {step.folder}")
        if processes.leads():
            for leftover in work.glob(f"{PARTIAL}*"):
                shutil.rmtree(leftover)
        yield
        if processes.leads():
            shutil.rmtree(work, ignore_errors=True)


def _run(
    job: Job, step: Step, settings: Settings, placement: Placement, group: str, work: Path
) -> None:
    began = time.monotonic()
    if step.folder.exists():
        raise ComixError(f"{step.folder} has lost its {RECORD}; move it away to train it again")
    seed = job.seed + 1000 * step.repeat  # a second pass sees the data in another order
    torch.manual_seed(seed)
    parent = Run.find(step.parent)
    module, data = assemble(job, step, settings, seed)
    module.task, module.made = parent.task if parent else None, list(data.made)
    facts: dict[str, Any] = {
        "stage": step.name,
        "chain": ",".join(step.lineage),
        "pair": job.inputs.pair.name,
        "profile": job.profile.name,
        "seed": job.seed,
        "backbone": parent.backbone if parent else step.parent,
    }
    progress = Progress(step.name)
    minutes = settings["trainer"]["checkpoint_minutes"]
    checkpoints = Checkpoints(work, minutes, seed, sharded=placement.strategy == "fsdp")
    config = facts | settings | {"task": job.inputs.task, "parent": parent and parent.id}
    tracking = (
        tracked(job.runs, step.id, group, config) if processes.leads() else nullcontext(False)
    )
    with tracking as logger:
        callbacks = [progress, *module.callbacks(), checkpoints]
        trainer = new_trainer(settings["trainer"], placement, logger, callbacks)
        others = _train(trainer, module, data, checkpoints, work)
        report = _conclude(trainer, module, data)
    if not processes.leads():
        return

    run = Run(
        id=step.id,
        task=module.task,
        settings=settings,
        inputs=job.inputs.describe() | {"sets": list(dict.fromkeys(data.set_names))},
        data=step.data,
        versions={"python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        scores=report.scores,
        signatures=report.signatures,
        samples=report.samples,
        confusion=report.confusion,
        cost={
            "tokens": progress.tokens,
            "training_seconds": round(progress.seconds, 1),
            "seconds": round(time.monotonic() - began, 1),
            "peak_memory_gb": memory.peak_memory_gb(),
            "hardware": hardware.describe(trainer.strategy.root_device),
            "precision": trainer.precision,
            "processes": placement.processes,
        },
        parent=asdict(parent) if parent else None,
        **facts,
    )
    details = replace(report.details, curves=progress.curves)
    _save(step.folder, work, run, details, module, others)


def _save(
    destination: Path,
    work: Path,
    run: Run,
    details: Details,
    module: StageModule,
    others: dict[str, dict[str, float]],
) -> None:
    with writing(destination), atomic(destination, work) as folder:
        module.model.save(folder)
        write_made(folder, module.made)
        details.save(folder)
        records = {folder: run}
        for task, scores in others.items():
            other = replace(run, id=f"{run.id}-{task}", task=task, scores=scores, samples=[])
            records[(work / task).replace(folder / f"best-{task}")] = other
        for path, record in records.items():
            record.save(path)
            write_card(path, record)


def assemble(job: Job, step: Step, settings: Settings, seed: int) -> tuple[StageModule, StageData]:
    model = TASKS[job.inputs.task].model_class.load(step.parent, job.inputs.pair.matrix)
    backbone = settings["backbone"]
    model.keep_layers(backbone["encoder_layers"], backbone["decoder_layers"])
    module_class, data_class = step.stage.classes()
    module = module_class(model=model, pair=job.inputs.pair, **settings["model"])
    data = data_class(inputs=job.inputs, model=model, seed=seed, **settings["data"])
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
            if choice != checkpoints.choices[0] and processes.leads():
                with writing(work / choice):
                    module.model.save(work / choice)
                others[choice] = module.report.scores
    return others


def _conclude(trainer: Trainer, module: StageModule, data: StageData) -> Report:
    final = module.eval().to(trainer.strategy.root_device).conclude(data)
    report = Report(
        module.report.scores | final.scores,
        module.report.signatures | final.signatures,
        final.samples or module.report.samples,
        final.confusion or module.report.confusion,
        final.details,
    )
    log_report(trainer, "final", report)
    return report
