"""BERT, and RoBERTa with XLM-R, which have the same blocks and other heads."""

from dataclasses import replace
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from comix_pl.models.family import EncoderFamily, Mix, copy_parts, encoder_frame, mixed


class BertBlocks:
    def __init__(self, base: Any) -> None:
        self.base, self.layers = base, base.encoder.layer

    def embed(self, tokens: Tensor, segments: Tensor | None = None) -> Tensor:
        return self.base.embeddings(inputs_embeds=tokens, token_type_ids=segments)

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        heads = layer.attention.self
        inputs = mixed(mix, states, heads.query, heads.key, heads.num_attention_heads)
        return layer.attention.output(heads(inputs, attention_mask=mask)[0], states)

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        return layer.feed_forward_chunk(states)

    def finish(self, states: Tensor) -> Tensor:
        return states

    def copy_attention(self, layer: Any) -> nn.Module:
        return copy_parts(layer, ["attention"])


BERT = EncoderFamily(
    BertBlocks,
    encoder_frame,
    tokenizer_options={},
    prefix="Bert",
    stack="encoder.layer",
    transform=lambda net, states: net.cls.predictions.transform(states),
    classify=lambda net, states: net.classifier(net.dropout(net.bert.pooler(states))),
)
ROBERTA = replace(
    BERT,
    tokenizer_options={"add_prefix_space": True},
    prefix="Roberta",
    transform=lambda net, states: net.lm_head.layer_norm(
        functional.gelu(net.lm_head.dense(states))
    ),
    classify=lambda net, states: net.classifier(states),
    unused_positions=2,
)
XLM_ROBERTA = replace(ROBERTA, prefix="XLMRoberta")
