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
from comix_pl.models.heads import head_logits
from comix_pl.models.model import auto_class
from comix_pl.models.phonetic_channel import FusedChannel, PhoneticEncoder, PhoneticModel, encode

_OUTPUT_CLASSES = {
    "MaskedLM": modeling_outputs.MaskedLMOutput,
    "SequenceClassification": modeling_outputs.SequenceClassifierOutput,
    "TokenClassification": modeling_outputs.TokenClassifierOutput,
    "QuestionAnswering": modeling_outputs.QuestionAnsweringModelOutput,
}


class Extended:
    """A mixin that gives a stock encoder's task model a phonetic channel, a CRF, or both.

    Attributes:
        kind: The end of the stock class's name, such as `MaskedLM`.
    """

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
        """Compute the logits, which for a CRF are its emissions. Inputs are [batch, length]."""
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        states = encode(
            self.family,
            self.base_model,
            input_ids,
            attention_mask.bool(),
            token_type_ids=token_type_ids,
            word_ids=word_ids,
        )
        output_class = _OUTPUT_CLASSES[self.kind]
        if self.kind == "MaskedLM":
            output_layer = self.get_output_embeddings()
            return output_class(logits=output_layer(self.family.transform(self, states)))
        logits = head_logits(self.family, self.kind, self, states)
        if self.kind == "QuestionAnswering":
            return output_class(start_logits=logits[..., 0], end_logits=logits[..., 1])
        return output_class(logits=logits)


def register_seq2seq(model_type: str, family: Seq2SeqFamily) -> None:
    """Make a family's class with a phonetic channel, and let `AutoModelForSeq2SeqLM` open it."""
    config_class = _register_config(model_type, family)
    model_suffix, encoder_suffix = family.classes
    stock_model = getattr(transformers, family.prefix + model_suffix)
    stock_encoder = getattr(import_module(stock_model.__module__), family.prefix + encoder_suffix)
    encoder_class = type(
        f"Phonetic{stock_encoder.__name__}",
        (PhoneticEncoder, stock_encoder),
        {"family": family, "stock": stock_encoder, "__module__": __name__},
    )
    model_class = type(
        f"Phonetic{family.prefix}",
        (PhoneticModel, stock_model),
        {"config_class": config_class, "encoder_class": encoder_class, "__module__": __name__},
    )
    transformers.AutoModelForSeq2SeqLM.register(config_class, model_class, exist_ok=True)


def register_encoder(model_type: str, family: EncoderFamily) -> None:
    """Make a family's `Extended` class for each kind of head, and let its Auto class open it."""
    config_class = _register_config(model_type, family)
    for kind in _OUTPUT_CLASSES:
        stock_name = f"{family.prefix}For{kind}"
        model_class = type(
            f"Comix{stock_name}",
            (Extended, getattr(transformers, stock_name)),
            {"config_class": config_class, "family": family, "kind": kind, "__module__": __name__},
        )
        auto_class(kind).register(config_class, model_class, exist_ok=True)


def _register_config(model_type: str, family: Family) -> type[PreTrainedConfig]:
    """Make and register a config class that differs from the stock one only in its model type."""
    stock_config = getattr(transformers, f"{family.prefix}Config")
    our_type = PREFIX + model_type
    config_class = type(f"Comix{stock_config.__name__}", (stock_config,), {"model_type": our_type})
    transformers.AutoConfig.register(our_type, config_class, exist_ok=True)
    return config_class
