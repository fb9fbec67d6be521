"""Models with a phonetic channel or a CRF, as classes that `transformers` can open.

Their model type differs from the stock one, so that no program can load half of one by mistake.
"""

from collections.abc import Callable
from importlib import import_module

import torch
import transformers
from torch import Tensor
from torchcrf import CRF
from transformers import PreTrainedConfig, PreTrainedModel, modeling_outputs

from comix_pl.models.family import PREFIX, EncoderFamily, Family, Seq2SeqFamily
from comix_pl.models.heads import logits
from comix_pl.models.phonetic_channel import FusedChannel, PhoneticEncoder, PhoneticModel, encode

_OUTPUTS = {
    "MaskedLM": modeling_outputs.MaskedLMOutput,
    "SequenceClassification": modeling_outputs.SequenceClassifierOutput,
    "TokenClassification": modeling_outputs.TokenClassifierOutput,
    "QuestionAnswering": modeling_outputs.QuestionAnsweringModelOutput,
}


class Extended:
    """A mixin for a stock task model. With a CRF, the logits are its emissions."""

    family: EncoderFamily
    kind: str
    base_model: PreTrainedModel
    get_output_embeddings: Callable[[], torch.nn.Linear]
    post_init: Callable[[], None]

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        if getattr(config, "phonetic_pieces", 0):
            self.base_model.phonetic = FusedChannel(self.family, self.base_model)
        if getattr(config, "crf", False) and self.kind == "TokenClassification":
            self.crf = CRF(config.num_labels, batch_first=True)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        word_ids: Tensor | None = None,
    ) -> modeling_outputs.ModelOutput:
        attention_mask = (
            torch.ones_like(input_ids) if attention_mask is None else attention_mask
        ).bool()
        states = encode(
            self.family, self.base_model, input_ids, attention_mask, None, token_type_ids, word_ids
        )
        output = _OUTPUTS[self.kind]
        if self.kind == "MaskedLM":
            return output(logits=self.get_output_embeddings()(self.family.transform(self, states)))
        scores = logits(self.family, self.kind, self, states)
        if self.kind == "QuestionAnswering":
            return output(start_logits=scores[..., 0], end_logits=scores[..., 1])
        return output(logits=scores)


def _register_config(model_type: str, family: Family) -> type[PreTrainedConfig]:
    stock = getattr(transformers, f"{family.prefix}Config")
    config = type(f"Comix{stock.__name__}", (stock,), {"model_type": PREFIX + model_type})
    transformers.AutoConfig.register(PREFIX + model_type, config, exist_ok=True)
    return config


def register_seq2seq(model_type: str, family: Seq2SeqFamily) -> None:
    config = _register_config(model_type, family)
    stock = getattr(transformers, family.prefix + family.classes[0])
    plain = getattr(import_module(stock.__module__), family.prefix + family.classes[1])
    members = {"family": family, "stock": plain, "__module__": __name__}
    encoder = type(f"Phonetic{plain.__name__}", (PhoneticEncoder, plain), members)
    members = {"config_class": config, "encoder_class": encoder, "__module__": __name__}
    model = type(f"Phonetic{family.prefix}", (PhoneticModel, stock), members)
    transformers.AutoModelForSeq2SeqLM.register(config, model, exist_ok=True)


def register_encoder(model_type: str, family: EncoderFamily) -> None:
    config = _register_config(model_type, family)
    for kind in _OUTPUTS:
        name = f"{family.prefix}For{kind}"
        members = {"config_class": config, "family": family, "kind": kind, "__module__": __name__}
        model = type(f"Comix{name}", (Extended, getattr(transformers, name)), members)
        getattr(transformers, f"AutoModelFor{kind}").register(config, model, exist_ok=True)
