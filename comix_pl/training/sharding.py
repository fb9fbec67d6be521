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

    _units: Sequence[FSDPModule] = ()

    def setup(self, trainer: Trainer) -> None:
        if trainer.state.fn == "fit":
            self._shard(cast(StageModule, self.lightning_module))
        super().setup(trainer)

    def _shard(self, module: StageModule) -> None:
        warnings.filterwarnings("ignore", message="FSDP2.*view tensor")  # none is changed in place
        module.strict_loading = False  # unused heads have no optimizer state
        # FSDP cannot be undone, so a copy without weights waits for the trained ones.
        hollow = {id(w): nn.Parameter(w.to("meta"), w.requires_grad) for w in module.parameters()}
        self._plain = deepcopy((module.model, module.rows), hollow)
        output = module.model.net.get_output_embeddings()  # its weights are read, never called
        linear = [m for m in module.modules() if isinstance(m, nn.Linear) and m is not output]
        frozen = {weight for weight in module.parameters() if not weight.requires_grad}
        mesh = self.device_mesh["data_parallel"]
        self._units = [
            fully_shard(
                unit,
                mesh=mesh,
                reshard_after_forward=unit is not module and not module.decodes,
                ignored_params=frozen,
            )
            for unit in [*linear, module]
        ]
        for unit in self._units:
            # By default it goes by the order of calls, which decoding makes differ by process.
            unit.set_modules_to_backward_prefetch([unit])
        register_fsdp_forward_method(module, "training_step")

    def on_validation_start(self) -> None:
        self._keep_whole(True)
        for unit in self._units:
            unit.unshard()

    def on_validation_end(self) -> None:
        self._keep_whole(cast(StageModule, self.lightning_module).decodes)
        for unit in self._units:
            unit.reshard()

    def _keep_whole(self, whole: bool) -> None:
        for unit in self._units[:-1]:
            unit.set_reshard_after_forward(not whole)

    @torch.no_grad()
    def on_train_end(self) -> None:
        self.on_validation_start()
        module, self._units = cast(StageModule, self.lightning_module), ()
        trained = dict(module.named_parameters())
        model, module.rows = self._plain
        for name, part in model.named_children():
            setattr(module.model, name, part)
        for name, weight in module.named_parameters():
            own = nn.Parameter(trained[name].detach().clone(), weight.requires_grad)
            torch.utils.swap_tensors(weight, own)
        module.to(self.root_device)
