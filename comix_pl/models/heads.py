"""Task heads. Each is a stock `transformers` task model, set on the encoder's own base."""

from contextlib import suppress
from typing import Any, Self

import torch
import transformers
from torch import Tensor, nn
from torchcrf import CRF
from transformers import PreTrainedConfig, PreTrainedModel

from comix_pl.errors import ComixError
from comix_pl.models.family import PREFIX, EncoderFamily
from comix_pl.models.model import auto_class
from comix_pl.prediction.model import HeadConfig, HeadKind
from comix_pl.text.labels import respelled
from comix_pl.types import JsonObject

StockInputs = dict[str, Any]  # for a stock model's forward pass
_MULTI_LABEL = "multi_label_classification"


def head_settings(head_config: HeadConfig) -> JsonObject:
    """As a `transformers` config has it."""
    labels = head_config.labels or ("start", "end")
    return {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: number for number, label in enumerate(labels)},
        "crf": head_config.crf,
        "abstains": head_config.abstains,
        "problem_type": _MULTI_LABEL if head_config.multi_label else None,
    }


def stored_head(kind: HeadKind, config: PreTrainedConfig) -> HeadConfig:
    count = 0 if kind == "QuestionAnswering" else config.num_labels
    labels = tuple(config.id2label[number] for number in range(count))
    crf, abstains = (getattr(config, name, False) for name in ("crf", "abstains"))
    return HeadConfig(kind, labels, crf, abstains, config.problem_type == _MULTI_LABEL)


def logits(family: EncoderFamily, kind: str, net: PreTrainedModel, states: Tensor) -> Tensor:
    """[batch, labels] for a sequence; otherwise [batch, length, labels, or start and end]."""
    if kind == "SequenceClassification":
        return family.classify(net, states)
    if kind == "TokenClassification":
        return net.classifier(net.dropout(states))
    return net.qa_outputs(states)


def _initialise(part: Any, config: PreTrainedConfig) -> None:
    if isinstance(part, nn.Linear):
        nn.init.normal_(part.weight, std=getattr(config, "initializer_range", 0.02))
        if part.bias is not None:
            nn.init.zeros_(part.bias)
    else:
        part.reset_parameters()


class Head(nn.Module):
    def __init__(
        self,
        family: EncoderFamily | None,
        head_config: HeadConfig,
        net: PreTrainedModel,
        base: PreTrainedModel,
    ) -> None:
        """Take over the task model `net`, swapping its base model for `base`."""
        super().__init__()
        for name, part in net.base_model.named_children():
            if name == "pooler" or getattr(base, name, None) is None:  # a language model has none
                setattr(base, name, part)
        setattr(net, net.base_model_prefix, base)
        self.family, self.head_config, self.net = family, head_config, net

    @classmethod
    def new(
        cls, family: EncoderFamily | None, head_config: HeadConfig, lm: PreTrainedModel
    ) -> Self:
        """On the base of the language model `lm`, with any other weights that the two share."""
        base, settings = lm.base_model, lm.config.to_dict() | head_settings(head_config)
        model_type = settings.pop("model_type").removeprefix(PREFIX)
        with suppress(ValueError), torch.device("meta"):  # its own base model is never needed
            net = None
            config = transformers.AutoConfig.for_model(model_type, **settings)
            net = auto_class(head_config.kind).from_config(config, dtype=torch.float32)
        if net is None or type(net.base_model) is not type(base):
            raise ComixError(
                f"a {model_type} model has no {head_config.kind} head that shares its base model. "
                "Name another TASK or BACKBONE"
            )
        if getattr(net.base_model, "pooler", None) and base.pooler:
            net.base_model.pooler = base.pooler
        trained = lm.state_dict()
        head = cls(family, head_config, net, base)
        for name, part in net.named_modules():
            if any(weight.is_meta for weight in part.parameters(recurse=False)):
                _initialise(part.to_empty(device=base.device, recurse=False), base.config)
                own = {
                    k: trained[path]
                    for k in part.state_dict()
                    if (path := f"{name}.{k}") in trained
                }
                part.load_state_dict(own, strict=False)
        if head_config.crf:
            net.crf = CRF(len(head_config.labels), batch_first=True).to(base.device)
        return head.train(base.training)

    @property
    def crf(self) -> CRF | None:
        return getattr(self.net, "crf", None)

    @property
    def output_layer(self) -> nn.Linear:
        shared = set(self.net.base_model.modules())
        return [m for m in self.net.modules() if isinstance(m, nn.Linear) and m not in shared][-1]

    def forward(self, encoded: Tensor | StockInputs) -> Tensor:
        """From an encoder's states, or else from the input of the whole model."""
        if isinstance(encoded, Tensor):
            assert self.family
            return logits(self.family, self.head_config.kind, self.net, encoded).float()
        output = self.net(**encoded)
        if "logits" in output:
            return output.logits.float()
        return torch.stack([output.start_logits, output.end_logits], -1).float()

    @torch.no_grad()
    def carry_over(self, old: Self) -> None:
        """Take the weights of a head that this one extends, with its labels in this one's order.

        A new label starts as the mean of the old ones, so that at first it is never the likeliest.
        """
        old_labels = old.head_config.labels
        order = [
            old_labels.index(label) if label in old_labels else len(old_labels)
            for label in respelled(self.head_config.labels, old_labels)
        ]

        def reordered(weight: Tensor) -> Tensor:
            return torch.cat([weight, weight.mean(0, keepdim=True)])[order]

        theirs = dict(old.net.named_parameters())
        by_label = {*self.output_layer.parameters(), *(self.crf.parameters() if self.crf else ())}
        for name, weight in self.net.named_parameters():
            if name.startswith(f"{self.net.base_model_prefix}.") or name not in theirs:
                continue
            value = theirs[name]
            if order and weight in by_label:
                value = reordered(value)
            weight.copy_(reordered(value.T).T if name == "crf.transitions" else value)
