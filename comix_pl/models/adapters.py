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
    """One on each linear layer of the backbone. Heads and a phonetic channel are trained whole."""

    def __init__(self, model: Model, rank: int) -> None:
        self._trained = {name for name, weight in model.named_parameters() if weight.requires_grad}
        base = model.net.base_model
        apart = filter(None, [model.phonetic, getattr(base, "pooler", None)])
        whole = {part for root in apart for part in root.modules()}
        layers = {
            name: part
            for name, part in base.named_modules()
            if isinstance(part, nn.Linear | Conv1D)
            and part not in whole
            and part is not model.net.get_output_embeddings()
        }
        config = LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules="|".join(map(re.escape, layers)),  # a list would match by endings
            fan_in_fan_out=all(isinstance(part, Conv1D) for part in layers.values()),
        )
        try:
            inject_adapter_in_model(config, base)  # which freezes the rest of `base`
        except ValueError as error:
            raise ComixError(f"this backbone cannot take --model.lora: {error}") from error
        if output := model.net.get_output_embeddings():
            output.weight.requires_grad_(False)
        for part in whole:
            part.requires_grad_(True)

    def merge(self, model: Model) -> None:
        """Leave a stock model behind."""
        for name, part in list(model.named_modules()):
            if isinstance(part, LoraLayer):
                part.merge()
                model.set_submodule(name, part.get_base_layer())
        vars(model.net.base_model).pop("peft_config", None)
        for name, weight in model.named_parameters():
            weight.requires_grad_(name in self._trained)

    def merged(self, model: Model) -> Model:
        """A copy, while training goes on."""
        self.merge(copy := deepcopy(model, {id(model.tokenizer): model.tokenizer}))
        return copy
