"""Run the steps of a chain. For each: open the parent, train, score, and leave a model folder."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

from lightning import Trainer
from lightning.pytorch.loggers import Logger
from lightning.pytorch.utilities.model_helpers import is_overridden

from comix_pl.data.splits import text_keys_in
from comix_pl.devices import is_out_of_memory
from comix_pl.errors import ComixError
from comix_pl.models.internals import limit_kernel_cache
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports.series import SERIES, series
from comix_pl.runs import Run
from comix_pl.training import blending, hardware, processes
from comix_pl.training.assembly import Assembly
from comix_pl.training.chain.placement import Placement
from comix_pl.training.chain.plan import Job, Step
from comix_pl.training.checkpoints import (
    BestWeights,
    Checkpoints,
    claimed,
    exiting_on_sigterm,
    tidy,
)
from comix_pl.training.datamodule import StageData
from comix_pl.training.folders import Trained, facts, shares_texts, write_folder
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report
from comix_pl.training.tracking import Dashboard, log_report, tracked
from comix_pl.training.trainers import Progress, new_trainer

log = logging.getLogger(__name__)


def run_chains(chains: Sequence[tuple[Job, Sequence[Step], int]], placement: Placement) -> None:
    """Run the stale steps of each chain. Every process of the job calls this.

    Args:
        chains: For each chain, its job, all its steps, and how many of the first are to be run.
        placement: The job's processes, and this process's place among them.
    """
    first_job, first_steps, _ = chains[0]
    log.info("profile %s: %s", first_job.profile.name, first_job.profile.note)
    log.info("task %s, on %s", first_job.inputs.task, first_job.inputs.data)
    if settings := first_steps[0].settings.get("trainer"):
        limit_kernel_cache(hardware.precision(settings["accelerator"], settings["precision"]))
    already_run: set[str] = set()
    with exiting_on_sigterm():
        for job, steps, count in chains:
            if len(chains) > 1:
                log.info("chain %s, seed %d", ",".join(steps[-1].lineage), job.seed)
            for number in range(count):
                _run_if_stale(job, steps, number, placement, already_run)
    if processes.is_global_zero():
        tidy(job.runs)


def _run_if_stale(
    job: Job, steps: Sequence[Step], number: int, placement: Placement, already_run: set[str]
) -> None:
    """Run `steps[number]` unless it is done, and add its id to `already_run`.

    `--force` runs a step that is done too, but not again for another chain of the same command.
    """
    step = steps[number]
    is_forced = job.force and step.id not in already_run
    if processes.broadcast(step.done) and not is_forced:
        return
    origin = f" from {step.parent}" if step.parent else ""
    log.info("step %d of %d: %s%s", number + 1, len(steps), step.lineage[-1], origin)
    lineage = ",".join(steps[-1].lineage)
    group = f"{job.profile.name}/{job.inputs.task}/{lineage}/seed{job.seed}"
    with claimed(step.folder) as work, redirect_stdout(sys.stderr):
        if is_forced or not processes.broadcast(step.done):  # another job may have just finished it
            _run(job.seen_by(step), step, placement, group, work)
    already_run.add(step.id)


def _run(job: Job, step: Step, placement: Placement, group: str, work: Path) -> None:
    """Train a step in its `work` folder, log it under W&B's `group`, and write its model folder."""
    assembly = Assembly(job, step)
    task = job.inputs.task
    parent = Run.find(step.parent)
    parent_id = parent.id if parent else None
    config = facts(job, step) | step.settings | {"task": task, "parent": parent_id}
    config[SERIES] = series(",".join(step.lineage), task, assembly.sets, step.data)
    is_leader = processes.is_global_zero()
    logs_texts = shares_texts(job, assembly.sets)
    tracking = tracked(job.runs, work, group, config) if is_leader else nullcontext()
    with tracking as logger:
        trained = _train(assembly, step, placement, work, logger=logger, logs_texts=logs_texts)
        log_report(logger, "final", trained.report, with_texts=logs_texts)
    if step.refits:
        trained = _refit(trained, job, step, placement, work / "refit")
    if is_leader:
        write_folder(job, step, trained, step.folder, work)


def _refit(scored: Trained, job: Job, step: Step, placement: Placement, work: Path) -> Trained:
    """Fit a classifier or a tagger again, with the rows that were set aside. Its scores stay.

    The transformer is trained again only if it predicts, and took no more than `refit_tokens`.
    """
    inputs = job.inputs.with_nothing_set_aside()
    model = scored.model
    blend = model.blend
    assert blend
    log.info("the scores are taken; fitting again on all %d rows", len(inputs.splits.train))
    refitted = ["linear"]
    is_cheap = 0 < scored.meter.tokens <= step.settings["model"].get("refit_tokens", 0)
    if is_cheap and blend.uses != "linear":
        assembly = Assembly(replace(job, inputs=inputs), step)
        model = _train(assembly, step, placement, work, logger=None, logs_texts=False).model
        refitted = ["transformer", "linear"]
    task = cast(AnyLabelling, TASKS[inputs.task].task_class(model))
    blending.refit_linear(task, inputs, blend)
    keys = chain(scored.keys, text_keys_in(inputs.splits.train))
    return replace(scored, model=model, keys=keys, refitted=refitted)


def _train(
    assembly: Assembly,
    step: Step,
    placement: Placement,
    work: Path,
    *,
    logger: Logger | None,
    logs_texts: bool,
) -> Trained:
    """Call a Trainer's `fit`, `test` and `predict`, as far as the stage's module has them."""
    module = assembly.module
    data = assembly.datamodule
    options = step.trainer_options
    if not (isinstance(data, StageData) and data.options.trains):
        placement = replace(placement, strategy="ddp")  # there is nothing to shard
    best_of_other_tasks = {}
    scores_before = {}
    with _advice_on_memory(step):
        if isinstance(module, StageModule):
            assert isinstance(data, StageData)
            best = BestWeights(work, module)
            checkpoints = Checkpoints(work, module, options.checkpoint_minutes, placement.strategy)
            callbacks = [
                Progress(step.name, module),
                Dashboard(step.name, module, logs_texts),
                best,
                checkpoints,
            ]
            takes_fp16 = "t5" not in module.model.net.config.model_type  # T5 overflows in fp16
            trainer = new_trainer(options, placement, logger, callbacks, takes_fp16)
            hardware.announce(trainer.strategy.root_device, trainer.precision, trainer.world_size)
            if step.stage.validates_parent:
                scores_before = _scores_before(trainer, module, data)
            _fit(trainer, module, data, checkpoints)
            best_of_other_tasks = best.others
        else:
            trainer = new_trainer(options, placement, logger, callbacks=[])
        if is_overridden("test_step", module):
            trainer.test(module, data, verbose=False)
        if is_overridden("predict_step", module):
            trainer.predict(module, data, return_predictions=False)
    module.report |= Report(scores_before)
    return replace(assembly.trained(), others=best_of_other_tasks)


def _scores_before(trainer: Trainer, module: StageModule, data: StageData) -> dict[str, float]:
    """The parent's validation scores, as `before/*`."""
    if not data.has_validation:
        return {}
    trainer.validate(module, data, verbose=False)
    return {name.replace("val/", "before/"): score for name, score in module.report.scores.items()}


def _fit(trainer: Trainer, module: StageModule, data: StageData, checkpoints: Checkpoints) -> None:
    trainer.fit(module, data, ckpt_path=checkpoints.latest(), weights_only=True)
    if not data.batches and data.has_validation:  # with nothing to train, `fit` validates nothing
        trainer.validate(module, data, verbose=False)


@contextmanager
def _advice_on_memory(step: Step) -> Iterator[None]:
    """If a transformer runs out of memory in the block, tell the user which options need less."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not (is_out_of_memory(error) and step.stage.has_transformer):
            raise
        raise ComixError(
            f"{step.name} ran out of memory. The same run resumes with more --model.batch_parts or "
            "--model.gradient_checkpointing=true. --model.lora=16, a smaller --data.max_length and "
            "--strategy=fsdp need less too"
        ) from error
