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

from comix_pl.data.splits import keys_in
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
    """Run the stale ones among each chain's first so many steps."""
    job = chains[0][0]
    log.info("profile %s: %s", job.profile.name, job.profile.note)
    log.info("task %s, on %s", job.inputs.task, job.inputs.data)
    if first := chains[0][1][0].settings.get("trainer"):
        limit_kernel_cache(hardware.precision(first["accelerator"], first["precision"]))
    trained: set[str] = set()
    with exiting_on_sigterm():
        for job, steps, count in chains:
            if len(chains) > 1:
                log.info("chain %s, seed %d", ",".join(steps[-1].lineage), job.seed)
            for number in range(count):
                _run_if_stale(job, steps, number, placement, trained)
    if processes.is_global_zero():
        tidy(job.runs)


def _run_if_stale(
    job: Job, steps: Sequence[Step], number: int, placement: Placement, trained: set[str]
) -> None:
    """`trained` are the steps that this command has run, which `force` does not run again."""
    step, lineage = steps[number], ",".join(steps[-1].lineage)
    is_forced = job.force and step.id not in trained
    if processes.broadcast(step.done) and not is_forced:
        return
    origin = f" from {step.parent}" * bool(step.parent)
    log.info("step %d of %d: %s%s", number + 1, len(steps), step.lineage[-1], origin)
    group = f"{job.profile.name}/{job.inputs.task}/{lineage}/seed{job.seed}"
    with claimed(step.folder) as work, redirect_stdout(sys.stderr):
        if is_forced or not processes.broadcast(step.done):  # another job may have just finished it
            _run(job, step, placement, group, work)
    trained.add(step.id)


def _run(job: Job, step: Step, placement: Placement, group: str, work: Path) -> None:
    assembly = Assembly(job, step)
    task = job.inputs.task
    parent = Run.find(step.parent)
    config = facts(job, step) | step.settings | {"task": task, "parent": parent and parent.id}
    config[SERIES] = series(",".join(step.lineage), task, assembly.sets, step.data)
    is_leader = processes.is_global_zero()
    shares = shares_texts(job, assembly.sets)
    with tracked(job.runs, work, group, config) if is_leader else nullcontext() as logger:
        trained = _train(assembly, step, placement, logger, work, shares)
        log_report(logger, "final", trained.report, shares)
    if step.refits:
        trained = _refit(trained, job, step, placement, work / "refit")
    if is_leader:
        write_folder(job, step, trained, step.folder, work)


def _refit(scored: Trained, job: Job, step: Step, placement: Placement, work: Path) -> Trained:
    """Fit a classifier or a tagger again, with the rows that were set aside. Its scores stay."""
    inputs = job.inputs.with_nothing_set_aside()
    model, blend, refitted = scored.model, scored.model.blend, ["linear"]
    assert blend
    log.info("the scores are taken; fitting again on all %d rows", len(inputs.splits.train))
    is_cheap = 0 < scored.meter.tokens <= step.settings["model"].get("refit_tokens", 0)
    if is_cheap and blend.uses != "linear":
        again = _train(
            Assembly(replace(job, inputs=inputs), step), step, placement, None, work, False
        )
        model, refitted = again.model, ["transformer", "linear"]
    task = cast(AnyLabelling, TASKS[inputs.task].task_class(model))
    blending.refit_linear(task, inputs, blend)
    keys = chain(scored.keys, keys_in(inputs.splits.train))
    return replace(scored, model=model, keys=keys, refitted=refitted)


def _train(
    assembly: Assembly,
    step: Step,
    placement: Placement,
    logger: Logger | None,
    work: Path,
    shares: bool,
) -> Trained:
    """Call a Trainer's `fit`, `test` and `predict`, as far as the stage's module has them."""
    module, data, options = assembly.module, assembly.datamodule, step.trainer_options
    if not (isinstance(data, StageData) and data.options.trains):
        placement = replace(placement, strategy="ddp")  # there is nothing to shard
    best_of_other_tasks, scores_before = {}, {}
    with _advice_on_memory(step):
        if isinstance(module, StageModule):
            assert isinstance(data, StageData)
            best = BestWeights(work, module)
            checkpoints = Checkpoints(work, module, options.checkpoint_minutes, placement.strategy)
            callbacks = [
                Progress(step.name, module),
                Dashboard(step.name, module, shares),
                best,
                checkpoints,
            ]
            takes_fp16 = "t5" not in module.model.net.config.model_type  # it would overflow
            trainer = new_trainer(options, placement, logger, callbacks, takes_fp16)
            hardware.announce(trainer.strategy.root_device, trainer.precision, trainer.world_size)
            if step.stage.validates_parent:
                scores_before = _scores_before(trainer, module, data)
            _fit(trainer, module, data, checkpoints)
            best_of_other_tasks = best.others
        else:
            trainer = new_trainer(options, placement, logger, [])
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
