"""BART (post-norm), and mBART with IndicBART (pre-norm)."""

import re
from typing import Any

from torch import Tensor, nn
from torch.nn import functional
from transformers import (
    BartConfig,
    BartForConditionalGeneration,
    MBartConfig,
    MBartForConditionalGeneration,
)
from transformers.models.bart.modeling_bart import BartEncoder
from transformers.models.mbart.modeling_mbart import MBartEncoder

from comix_pl.errors import ComixError
from comix_pl.models.family import Frame, Mix, Seq2SeqFamily, copy_parts, mixed
from comix_pl.models.phonetic import PhoneticEncoder, PhoneticModel


class BartBlocks:
    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder
        self.layers = encoder.layers

    def embed(self, tokens: Tensor, segments: Tensor | None = None) -> Tensor:
        positions = self.encoder.embed_positions(tokens[..., 0])
        return self._drop(self.encoder.layernorm_embedding(tokens + positions))

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        return layer.self_attn_layer_norm(states + self._attention(layer, states, mask, mix))

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        return layer.final_layer_norm(states + self._expansion(layer, states))

    def finish(self, states: Tensor) -> Tensor:
        return states

    def copy_attention(self, layer: Any) -> nn.Module:
        return copy_parts(layer, ["self_attn", "self_attn_layer_norm"])

    def _attention(self, layer: Any, inputs: Tensor, mask: Tensor, mix: Mix | None) -> Tensor:
        attention = layer.self_attn
        inputs = mixed(mix, inputs, attention.q_proj, attention.k_proj, attention.num_heads)
        return self._drop(attention(inputs, attention_mask=mask)[0])

    def _expansion(self, layer: Any, inputs: Tensor) -> Tensor:
        inner = layer.activation_fn(layer.fc1(inputs))
        inner = functional.dropout(inner, layer.activation_dropout, layer.training)
        return self._drop(layer.fc2(inner))

    def _drop(self, states: Tensor) -> Tensor:
        return functional.dropout(states, self.encoder.dropout, self.encoder.training)


class MBartBlocks(BartBlocks):
    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        return states + self._attention(layer, layer.self_attn_layer_norm(states), mask, mix)

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        return states + self._expansion(layer, layer.final_layer_norm(states))

    def finish(self, states: Tensor) -> Tensor:
        return self.encoder.layer_norm(states)


def bart_frame(tokenizer: Any, language: str) -> Frame:
    start, end = tokenizer.bos_token_id, tokenizer.eos_token_id
    pad, mask = tokenizer.pad_token_id, tokenizer.mask_token_id
    return Frame((start,), (end,), (end, start), end, pad, mask)


def mbart_frame(tokenizer: Any, language: str) -> Frame:
    """mBART, mBART-50 and IndicBART each put their language tags in another place."""
    vocabulary = tokenizer.get_vocab()

    def tag(code: str) -> int:
        for token in vocabulary:
            if re.fullmatch(rf"<2{code}>|{code}_[A-Z][A-Z]", token):
                return vocabulary[token]
        raise ComixError(f"{tokenizer.name_or_path} has no language tag for {code!r}")

    if not {"</s>", "<pad>"} <= vocabulary.keys():
        raise ComixError(f"{tokenizer.name_or_path} lacks the token </s> or <pad>")
    # By name, because IndicBART's tokenizer calls [SEP] its end token while the model uses </s>.
    end, pad, mask = vocabulary["</s>"], vocabulary["<pad>"], tokenizer.mask_token_id
    if "MBart50" in type(tokenizer).__name__:
        return Frame((tag("en"),), (end,), (end, tag(language)), end, pad, mask)
    return Frame((), (end, tag("en")), (tag(language),), end, pad, mask)


class PhoneticBartConfig(BartConfig):
    model_type = "comix-bart"


class PhoneticBartEncoder(PhoneticEncoder, BartEncoder):
    blocks_class = BartBlocks


class PhoneticBart(PhoneticModel, BartForConditionalGeneration):
    config_class = PhoneticBartConfig
    encoder_class = PhoneticBartEncoder


class PhoneticMBartConfig(MBartConfig):
    model_type = "comix-mbart"


class PhoneticMBartEncoder(PhoneticEncoder, MBartEncoder):
    blocks_class = MBartBlocks


class PhoneticMBart(PhoneticModel, MBartForConditionalGeneration):
    config_class = PhoneticMBartConfig
    encoder_class = PhoneticMBartEncoder


# With a prefix space, a word has the same pieces wherever it stands.
BART = Seq2SeqFamily(BartBlocks, bart_frame, {"add_prefix_space": True}, PhoneticBart)
# Without these options, IndicBART's tokenizer strips vowel signs and capitals.
MBART = Seq2SeqFamily(
    MBartBlocks, mbart_frame, {"keep_accents": True, "do_lower_case": False}, PhoneticMBart
)
