"""Train low-rank adapters (Hu et al. 2022) through `peft`, in place of the backbone's weights."""

import re
from copy import deepcopy

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

from comix_pl.errors import ComixError
from comix_pl.models.model import Model


class Adapters:
    """Puts an adapter on each linear layer of a model's backbone, and freezes the backbone.

    Heads, a pooler and a phonetic channel get none, and are trained whole.
    """

    def __init__(self, model: Model, rank: int) -> None:
        self._trainable_before = {
            name for name, weight in model.named_parameters() if weight.requires_grad
        }
        base = model.net.base_model
        output_layer = model.net.get_output_embeddings()
        trained_whole: set[nn.Module] = set()
        for part in (model.phonetic, getattr(base, "pooler", None)):
            if part:
                trained_whole.update(part.modules())
        layers = {
            name: module
            for name, module in base.named_modules()
            if isinstance(module, nn.Linear | Conv1D)
            and module not in trained_whole
            and module is not output_layer
        }
        config = LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules="|".join(map(re.escape, layers)),  # a list would match by endings
            fan_in_fan_out=all(isinstance(layer, Conv1D) for layer in layers.values()),
        )
        try:
            inject_adapter_in_model(config, base)  # which freezes the rest of `base`
        except ValueError as error:
            raise ComixError(f"this backbone cannot take --model.lora: {error}") from error
        if output_layer:
            output_layer.weight.requires_grad_(False)
        for module in trained_whole:
            module.requires_grad_(True)

    def merge(self, model: Model) -> None:
        """Add the adapters into the model's weights, and leave a stock model, unfrozen again."""
        for name, module in list(model.named_modules()):
            if isinstance(module, LoraLayer):
                module.merge()
                model.set_submodule(name, module.get_base_layer())
        vars(model.net.base_model).pop("peft_config", None)
        for name, weight in model.named_parameters():
            weight.requires_grad_(name in self._trainable_before)

    def merged(self, model: Model) -> Model:
        """Return a merged copy of the model, so that the model itself can go on training."""
        copy = deepcopy(model, memo={id(model.tokenizer): model.tokenizer})
        self.merge(copy)
        return copy
