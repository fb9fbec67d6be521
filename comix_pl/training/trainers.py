"""Make the Lightning Trainer for a step, and show its progress."""

import logging
import warnings

from lightning import Callback, Trainer
from lightning.fabric.utilities.warnings import PossibleUserWarning
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.loggers import Logger
from lightning.pytorch.strategies import DDPStrategy, Strategy

from comix_pl.errors import ComixError
from comix_pl.logs import progress, write
from comix_pl.training import hardware
from comix_pl.training.chain.options import TrainerOptions
from comix_pl.training.chain.placement import Placement
from comix_pl.training.checkpoints import CheckpointFiles
from comix_pl.training.launching import environment
from comix_pl.training.module import StageModule


def new_trainer(
    options: TrainerOptions,
    placement: Placement,
    logger: Logger | None,
    callbacks: list[Callback],
    takes_fp16: bool = True,
) -> Trainer:
    """A Trainer that runs until the module's data ends.

    Args:
        options: The step's `--trainer.*` options.
        placement: The job's processes, and how they share the model.
        logger: What gets the metrics, if anything does.
        callbacks: They join the callbacks that the module brings.
        takes_fp16: Whether a precision of `auto` may mean fp16 for this model.
    """
    _quieten_libraries()
    accelerator = hardware.accelerator(options.accelerator, placement.devices)
    strategy: Strategy | str = "auto"
    if placement.strategy == "fsdp":
        takes_fp16 = False  # Lightning's strategy for sharding has no gradient scaler
        if options.precision == "16-mixed":
            raise ComixError("--strategy=fsdp trains in bf16-mixed or 32-true, and not in 16-mixed")
        from comix_pl.training.sharding import Sharding

        strategy = Sharding(
            data_parallel_size=placement.processes,
            tensor_parallel_size=1,
            save_distributed_checkpoint=False,
        )
    elif placement.processes > 1:
        # A step leaves other tasks' heads unused. Validation's batches need not divide evenly.
        strategy = DDPStrategy(
            find_unused_parameters=True, broadcast_buffers=False, gradient_as_bucket_view=True
        )
    return Trainer(
        accelerator=accelerator,
        devices=placement.devices,
        num_nodes=placement.nodes,
        strategy=strategy,
        plugins=[environment(placement), CheckpointFiles()],
        precision=hardware.precision(accelerator, options.precision, takes_fp16),
        accumulate_grad_batches=options.accumulate_grad_batches,
        gradient_clip_val=options.gradient_clip_val,
        logger=logger or False,
        log_every_n_steps=1,
        callbacks=callbacks,
        max_epochs=-1,  # the module stops when its data has no more
        num_sanity_val_steps=0,
        inference_mode=False,
        enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in callbacks),
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def _quieten_libraries() -> None:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", message="Total length of")  # a step that trains on nothing
    warnings.filterwarnings("ignore", message=".*LeafSpec")  # Lightning's use of torch


class Progress(Callback):
    """Shows a single progress bar for a whole step, and a line for each validation."""

    def __init__(self, title: str, module: StageModule) -> None:
        self.title = title
        self._module = module

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        self._bar = progress(
            desc=self.title,
            total=self._module.data.steps,
            initial=trainer.global_step,
            unit="step",
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        loss = trainer.callback_metrics["train/loss"]
        meter = self._module.meter
        speed = f", {meter.tokens / meter.seconds:.0f} tokens/s" if meter.seconds else ""
        self._bar.set_postfix_str(f"loss {loss:.2f}{speed}", refresh=False)
        self._bar.update(trainer.global_step - self._bar.n)

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        if trainer.is_global_zero:
            scores = self._module.report.scores
            listed = "  ".join(f"{name} {score:.2f}" for name, score in scores.items())
            write(f"{self.title}, step {trainer.global_step}: {listed}")

    def on_train_end(self, *_: object) -> None:
        self._bar.close()
