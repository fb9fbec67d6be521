"""FSDP: each process keeps a slice of the weights, their gradients and the optimizer's state."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from typing import cast

import torch
from lightning import Trainer
from lightning.pytorch.strategies import ModelParallelStrategy
from torch import nn
from torch.distributed.fsdp import FSDPModule, fully_shard, register_fsdp_forward_method

from comix_pl.training.module import StageModule


class Sharding(ModelParallelStrategy):
    """Shards the module while it trains, and leaves a plain model in it afterwards.

    A unit is a linear layer, because the phonetic channel shares parts of the encoder's layers.
    Weights stay whole from their first use in a step to their backward pass, and throughout a
    validation, so that processes may decode for different numbers of steps.
    """

    _units: Sequence[FSDPModule] = ()

    def setup(self, trainer: Trainer) -> None:
        if trainer.state.fn == "fit":
            self._shard(cast(StageModule, self.lightning_module))
        super().setup(trainer)

    def _shard(self, module: StageModule) -> None:
        warnings.filterwarnings("ignore", message="FSDP2.*view tensor")  # none is changed in place
        module.strict_loading = False  # unused heads have no optimizer state
        self._plain = deepcopy((module.cpu().model, module.rows))  # FSDP cannot be undone
        output = module.model.net.get_output_embeddings()  # its weights are read, never called
        linear = [m for m in module.modules() if isinstance(m, nn.Linear) and m is not output]
        frozen = {weight for weight in module.parameters() if not weight.requires_grad}
        mesh = self.device_mesh["data_parallel"]
        self._units = [
            fully_shard(unit, mesh=mesh, reshard_after_forward=False, ignored_params=frozen)
            for unit in [*linear, module]
        ]
        for unit in self._units:
            # By default it goes by the order of calls, which decoding makes differ by process.
            unit.set_modules_to_backward_prefetch([unit])
        register_fsdp_forward_method(module, "training_step")

    def on_validation_start(self) -> None:
        for unit in self._units:
            unit.unshard()

    def on_validation_end(self) -> None:
        for unit in self._units:
            unit.reshard()

    @torch.no_grad()
    def on_train_end(self) -> None:
        self.on_validation_start()
        module, self._units = cast(StageModule, self.lightning_module), ()
        trained = dict(module.named_parameters())
        model, module.rows = self._plain
        for name, part in model.named_children():
            setattr(module.model, name, part)
        for name, weight in module.named_parameters():
            weight.copy_(trained[name])
