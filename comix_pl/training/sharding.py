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
    Its weights are gathered for each use. While a module decodes they stay whole, so that
    processes may take different numbers of steps: in validation, and in WSG's training.
    """

    _units: Sequence[FSDPModule] = ()  # the linear layers, and last the whole module

    def setup(self, trainer: Trainer) -> None:
        if trainer.state.fn == "fit":
            self._shard(cast(StageModule, self.lightning_module))
        super().setup(trainer)

    def _shard(self, module: StageModule) -> None:
        warnings.filterwarnings("ignore", message="FSDP2.*view tensor")  # none is changed in place
        module.strict_loading = False  # unused heads have no optimizer state
        # FSDP cannot be undone, so a copy without weights waits for the trained ones.
        placeholders = {
            id(weight): nn.Parameter(weight.to("meta"), weight.requires_grad)
            for weight in module.parameters()
        }
        self._plain_copy = deepcopy((module.model, module.rows), memo=placeholders)
        # The output layer is no unit, because its weights are read and it is never called.
        output_layer = module.model.net.get_output_embeddings()
        linear_layers = [
            layer
            for layer in module.modules()
            if isinstance(layer, nn.Linear) and layer is not output_layer
        ]
        frozen = {weight for weight in module.parameters() if not weight.requires_grad}
        mesh = self.device_mesh["data_parallel"]
        self._units = [
            fully_shard(
                unit,
                mesh=mesh,
                reshard_after_forward=unit is not module and not module.decodes,
                ignored_params=frozen,
            )
            for unit in [*linear_layers, module]
        ]
        for unit in self._units:
            # By default, prefetching follows the order of calls. Decoding makes that differ
            # between processes.
            unit.set_modules_to_backward_prefetch([unit])
        register_fsdp_forward_method(module, "training_step")

    def on_validation_start(self) -> None:
        self._gather_weights()

    def _gather_weights(self) -> None:
        self._keep_whole(True)
        for unit in self._units:
            unit.unshard()

    def on_validation_end(self) -> None:
        self._keep_whole(cast(StageModule, self.lightning_module).decodes)
        for unit in self._units:
            unit.reshard()

    def _keep_whole(self, whole: bool) -> None:
        """Set whether a linear layer's weights stay gathered after a forward pass."""
        for unit in self._units[:-1]:
            unit.set_reshard_after_forward(not whole)

    @torch.no_grad()
    def on_train_end(self) -> None:
        """Put the plain copy in the module, in place of the sharded model, with its weights."""
        self._gather_weights()
        self._units = ()
        module = cast(StageModule, self.lightning_module)
        trained = dict(module.named_parameters())
        plain_model, module.rows = self._plain_copy
        for name, child in plain_model.named_children():
            setattr(module.model, name, child)
        for name, placeholder in module.named_parameters():
            weight = nn.Parameter(trained[name].detach().clone(), placeholder.requires_grad)
            torch.utils.swap_tensors(placeholder, weight)
        module.to(self.root_device)
