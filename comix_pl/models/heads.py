"""Task heads. Each is a stock `transformers` task model, set on the encoder's own base."""

from dataclasses import dataclass
from typing import Literal, Self

import torch
import transformers
from torch import Tensor, nn
from torchcrf import CRF
from transformers import PreTrainedConfig, PreTrainedModel

from comix_pl.jsons import JsonObject
from comix_pl.models.family import EncoderFamily
from comix_pl.text.labels import meaning

# The end of the stock class's name.
HeadKind = Literal["SequenceClassification", "TokenClassification", "QuestionAnswering"]
_MULTI_LABEL = "multi_label_classification"


@dataclass(frozen=True)
class HeadConfig:
    """What a task needs of a head. One that `abstains` may find that there is no answer."""

    kind: HeadKind
    labels: tuple[str, ...] = ()
    crf: bool = False
    abstains: bool = False
    multi_label: bool = False

    @property
    def settings(self) -> JsonObject:
        """As a `transformers` config has it."""
        labels = self.labels or ("start", "end")
        ids = {label: number for number, label in enumerate(labels)}
        problem = _MULTI_LABEL if self.multi_label else None
        own = {"crf": self.crf, "abstains": self.abstains, "problem_type": problem}
        return {"id2label": dict(enumerate(labels)), "label2id": ids, **own}

    @classmethod
    def of(cls, kind: HeadKind, config: PreTrainedConfig) -> Self:
        count = 0 if kind == "QuestionAnswering" else config.num_labels
        labels = tuple(config.id2label[number] for number in range(count))
        crf, abstains = (getattr(config, name, False) for name in ("crf", "abstains"))
        return cls(kind, labels, crf, abstains, config.problem_type == _MULTI_LABEL)

    def matches(self, other: Self) -> bool:
        mine, theirs = (sorted(map(meaning, head_config.labels)) for head_config in (self, other))
        is_alike = (self.kind, self.multi_label, mine) == (other.kind, other.multi_label, theirs)
        return is_alike and len(set(mine)) == len(mine)


def logits(family: EncoderFamily, kind: str, net: PreTrainedModel, states: Tensor) -> Tensor:
    """[batch, labels] for a sequence; otherwise [batch, length, labels, or start and end]."""
    if kind == "SequenceClassification":
        return family.classify(net, states)
    if kind == "TokenClassification":
        return net.classifier(net.dropout(states))
    return net.qa_outputs(states)


class Head(nn.Module):
    def __init__(
        self,
        family: EncoderFamily,
        head_config: HeadConfig,
        net: PreTrainedModel,
        base: PreTrainedModel,
    ) -> None:
        """Take over the task model `net`, swapping its base model for `base`."""
        super().__init__()
        for name in ("pooler", "pooler_activation"):  # which a masked language model lacks
            if part := getattr(net.base_model, name, None):
                setattr(base, name, part)
        setattr(net, net.base_model_prefix, base)
        self.family, self.head_config, self.net = family, head_config, net

    @classmethod
    def new(cls, family: EncoderFamily, head_config: HeadConfig, base: PreTrainedModel) -> Self:
        stock = getattr(transformers, f"{family.prefix}For{head_config.kind}")
        with torch.device("meta"):  # its own base model is never needed
            net = stock(stock.config_class.from_dict(base.config.to_dict() | head_config.settings))
        if getattr(net.base_model, "pooler", None) and base.pooler:
            net.base_model.pooler = base.pooler
        head = cls(family, head_config, net, base)
        for part in net.modules():
            if isinstance(part, nn.Linear) and part.weight.is_meta:
                part.to_empty(device=base.device)
                nn.init.normal_(part.weight, std=base.config.initializer_range)
                nn.init.zeros_(part.bias)
        if head_config.crf:
            net.crf = CRF(len(head_config.labels), batch_first=True).to(base.device)
        return head.train(base.training)

    @property
    def crf(self) -> CRF | None:
        return getattr(self.net, "crf", None)

    @property
    def output_layer(self) -> nn.Module:
        last = getattr(self.net, "classifier", None) or self.net.qa_outputs
        return getattr(last, "out_proj", last)

    def forward(self, states: Tensor) -> Tensor:
        return logits(self.family, self.head_config.kind, self.net, states).float()

    @torch.no_grad()
    def carry_over(self, old: Self) -> None:
        """Take the weights of a head that matches, with its labels in this one's order."""
        meanings = list(map(meaning, old.head_config.labels))
        order = [meanings.index(meaning(label)) for label in self.head_config.labels]
        theirs = dict(old.net.named_parameters())
        for name, weight in self.net.named_parameters():
            if name.startswith(f"{self.net.base_model_prefix}.") or name not in theirs:
                continue
            value = theirs[name]
            if name.rpartition(".")[0] in ("classifier", "classifier.out_proj", "crf"):
                value = value[order]
            weight.copy_(value[:, order] if name == "crf.transitions" else value)
