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
_USUAL_WEIGHT_STD = 0.02  # for a new linear layer, if the config states none


class Head(nn.Module):
    """A task's head: it turns what an `Encoder` made of a source into the task's logits.

    Args:
        family: The encoder's, or None if its layout is not known.
        head_config: The kind of head, and its labels.
        net: The stock task model, which is taken over.
        base: The encoder's base model, which takes the place of `net`'s.
    """

    def __init__(
        self,
        family: EncoderFamily | None,
        head_config: HeadConfig,
        net: PreTrainedModel,
        base: PreTrainedModel,
    ) -> None:
        super().__init__()
        # The task model's base may have parts that a language model's lacks, such as the pooler.
        for name, part in net.base_model.named_children():
            if name == "pooler" or getattr(base, name, None) is None:
                setattr(base, name, part)
        setattr(net, net.base_model_prefix, base)
        self.family = family
        self.head_config = head_config
        self.net = net

    @classmethod
    def new(
        cls, family: EncoderFamily | None, head_config: HeadConfig, language_model: PreTrainedModel
    ) -> Self:
        """Make a head on a language model's base.

        Its weights start at random, but for any that the language model has under the same name.
        """
        base = language_model.base_model
        net = _empty_task_model(head_config, language_model)
        if getattr(net.base_model, "pooler", None) and base.pooler:
            net.base_model.pooler = base.pooler
        trained = language_model.state_dict()
        head = cls(family, head_config, net, base)
        for path, part in net.named_modules():
            if any(weight.is_meta for weight in part.parameters(recurse=False)):
                part.to_empty(device=base.device, recurse=False)
                _initialise(part, base.config)
                shared = [name for name in part.state_dict() if f"{path}.{name}" in trained]
                weights = {name: trained[f"{path}.{name}"] for name in shared}
                part.load_state_dict(weights, strict=False)
        if head_config.crf:
            net.crf = CRF(len(head_config.labels), batch_first=True).to(base.device)
        return head.train(base.training)

    @property
    def crf(self) -> CRF | None:
        return getattr(self.net, "crf", None)

    @property
    def output_layer(self) -> nn.Linear:
        """The head's last linear layer, which has a row for each label."""
        in_base = set(self.net.base_model.modules())
        in_head = [module for module in self.net.modules() if module not in in_base]
        linear_layers = [module for module in in_head if isinstance(module, nn.Linear)]
        return linear_layers[-1]

    def forward(self, encoded: Tensor | StockInputs) -> Tensor:
        """Compute fp32 logits, in the shapes of `head_logits`.

        `encoded` is the encoder's states, [batch, length, width], or the whole model's input.
        """
        if isinstance(encoded, Tensor):
            assert self.family
            return head_logits(self.family, self.head_config.kind, self.net, encoded).float()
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
        mean_row = len(old_labels)
        old_rows = [
            old_labels.index(label) if label in old_labels else mean_row
            for label in respelled(self.head_config.labels, old_labels)
        ]

        def reordered(weight: Tensor) -> Tensor:
            return torch.cat([weight, weight.mean(0, keepdim=True)])[old_rows]

        old_weights = dict(old.net.named_parameters())
        with_label_rows = set(self.output_layer.parameters())
        if self.crf:
            with_label_rows.update(self.crf.parameters())
        for name, weight in self.net.named_parameters():
            if name.startswith(f"{self.net.base_model_prefix}.") or name not in old_weights:
                continue
            carried: Tensor = old_weights[name]
            if old_rows and weight in with_label_rows:
                carried = reordered(carried)
            if name == "crf.transitions":  # whose columns are labels too
                carried = reordered(carried.T).T
            weight.copy_(carried)


def head_logits(family: EncoderFamily, kind: str, net: PreTrainedModel, states: Tensor) -> Tensor:
    """Run only the head of the task model `net`, on `states` of [batch, length, width].

    Returns:
        [batch, labels] for a classifier, [batch, length, labels] for a tagger, and
        [batch, length, 2] for the starts and ends of answers.
    """
    if kind == "SequenceClassification":
        return family.classify(net, states)
    if kind == "TokenClassification":
        return net.classifier(net.dropout(states))
    return net.qa_outputs(states)


def head_settings(head_config: HeadConfig) -> JsonObject:
    """The entries that describe a head in a `transformers` config."""
    labels = head_config.labels or ("start", "end")
    return {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: number for number, label in enumerate(labels)},
        "crf": head_config.crf,
        "abstains": head_config.abstains,
        "problem_type": _MULTI_LABEL if head_config.multi_label else None,
    }


def stored_head(kind: HeadKind, config: PreTrainedConfig) -> HeadConfig:
    """Read back from a `transformers` config what `head_settings` puts there."""
    label_count = 0 if kind == "QuestionAnswering" else config.num_labels
    return HeadConfig(
        kind,
        labels=tuple(config.id2label[number] for number in range(label_count)),
        crf=getattr(config, "crf", False),
        abstains=getattr(config, "abstains", False),
        multi_label=config.problem_type == _MULTI_LABEL,
    )


def _empty_task_model(head_config: HeadConfig, language_model: PreTrainedModel) -> PreTrainedModel:
    """Build the stock task model with no storage, since its own base model is never needed."""
    settings = language_model.config.to_dict() | head_settings(head_config)
    model_type = settings.pop("model_type").removeprefix(PREFIX)
    net = None
    with suppress(ValueError), torch.device("meta"):
        config = transformers.AutoConfig.for_model(model_type, **settings)
        net = auto_class(head_config.kind).from_config(config, dtype=torch.float32)
    if net is None or type(net.base_model) is not type(language_model.base_model):
        raise ComixError(
            f"a {model_type} model has no {head_config.kind} head that shares its base model. "
            "Name another TASK or BACKBONE"
        )
    return net


def _initialise(part: Any, config: PreTrainedConfig) -> None:
    if isinstance(part, nn.Linear):
        nn.init.normal_(part.weight, std=getattr(config, "initializer_range", _USUAL_WEIGHT_STD))
        if part.bias is not None:
            nn.init.zeros_(part.bias)
    else:
        part.reset_parameters()
