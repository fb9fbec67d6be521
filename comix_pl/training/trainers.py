"""The Lightning Trainer for a step."""

import logging
import warnings
from typing import Any

from lightning import Callback, Trainer
from lightning.fabric.utilities.warnings import PossibleUserWarning
from lightning.pytorch.strategies import DDPStrategy, ModelParallelStrategy

from comix_pl.chain.placement import Placement
from comix_pl.training import hardware
from comix_pl.training.checkpoints import CheckpointFiles
from comix_pl.training.distributed.launching import environment


def new_trainer(
    options: dict[str, Any], placement: Placement, logger: Any, callbacks: list[Callback]
) -> Trainer:
    """`options` are the step's `trainer` settings."""
    _quieten_libraries()
    accelerator = hardware.accelerator(options["accelerator"], placement.devices)
    strategy: Any = "auto"
    if placement.strategy == "fsdp":
        from comix_pl.training.distributed.sharding import Sharding

        strategy = ModelParallelStrategy(placement.processes, 1, save_distributed_checkpoint=False)
        callbacks = [*callbacks, Sharding()]  # last, so that the others see whole weights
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
        precision=hardware.precision(accelerator, options["precision"]),
        logger=logger,
        callbacks=callbacks,
        max_epochs=-1,
        check_val_every_n_epoch=None,
        num_sanity_val_steps=0,
        inference_mode=False,
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def _quieten_libraries() -> None:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=PossibleUserWarning)
    warnings.filterwarnings("ignore", message=".*LeafSpec")  # Lightning's use of torch
