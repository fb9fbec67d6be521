"""FSDP: each process keeps a slice of the weights, their gradients and the optimizer's state."""

import warnings
from copy import deepcopy
from typing import Any

import torch
from lightning import Callback, Trainer
from torch import nn
from torch.distributed.fsdp import FSDPModule, fully_shard, register_fsdp_forward_method


class Sharding(Callback):
    """Shards the module while it trains, and leaves a plain model in it afterwards.

    A unit is a linear layer, because the phonetic channel shares parts of the encoder's layers.
    Weights stay whole from their first use in a step to their backward pass, and throughout a
    validation, so that processes may decode for different numbers of steps.
    """

    def setup(self, trainer: Trainer, module: Any, stage: str) -> None:
        if stage != "fit":
            return
        warnings.filterwarnings("ignore", message="FSDP2.*view tensor")  # none is changed in place
        module.strict_loading = False  # unused heads have no optimizer state
        self._plain = deepcopy((module.cpu().model, module.rows))  # FSDP cannot be undone
        output = module.model.net.get_output_embeddings()  # its weights are read, never called
        linear = [m for m in module.modules() if isinstance(m, nn.Linear) and m is not output]
        frozen = {weight for weight in module.parameters() if not weight.requires_grad}
        mesh = module.device_mesh["data_parallel"]
        units: list[Any] = [*linear, module]
        for unit in units:
            fully_shard(unit, mesh=mesh, reshard_after_forward=False, ignored_params=frozen)
            # By default it goes by the order of calls, which decoding makes differ by process.
            unit.set_modules_to_backward_prefetch([unit])
        register_fsdp_forward_method(module, "training_step")

    def on_validation_start(self, trainer: Trainer, module: Any) -> None:
        for unit in _units(module):
            unit.unshard()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        for unit in _units(module):
            unit.reshard()

    @torch.no_grad()
    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        for unit in _units(module):
            unit.unshard()
        trained = dict(module.named_parameters())
        model, module.rows = self._plain
        for name, part in model.named_children():
            setattr(module.model, name, part)
        for name, weight in module.named_parameters():
            weight.copy_(trained[name])


def _units(module: nn.Module) -> list[FSDPModule]:
    return [part for part in module.modules() if isinstance(part, FSDPModule)]
