"""ALBERT and IndicBERT, which repeat one layer and project narrow embeddings up to it."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from comix_pl.errors import ComixError
from comix_pl.models.family import EncoderFamily, Mix, copy_parts, encoder_frame, mixed


class AlbertBlocks:
    def __init__(self, base: Any) -> None:
        groups = base.encoder.albert_layer_groups
        if len(groups) > 1 or len(groups[0].albert_layers) > 1:
            raise ComixError("an ALBERT model must have one group of one shared layer")
        self.base = base
        self.layers: Sequence[Any] = [groups[0].albert_layers[0]] * base.config.num_hidden_layers

    def embed(self, tokens: Tensor, segments: Tensor | None = None) -> Tensor:
        narrow = self.base.embeddings(inputs_embeds=tokens, token_type_ids=segments)
        return self.base.encoder.embedding_hidden_mapping_in(narrow)

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        heads = layer.attention
        if mix is None:
            return heads(states, mask)[0]
        inputs = mixed(mix, states, heads.query, heads.key, heads.num_attention_heads)
        # The stock module adds its own input as the residual; swap that for the token's state.
        with heads.LayerNorm.register_forward_pre_hook(lambda _, sums: sums[0] - inputs + states):
            return heads(inputs, mask)[0]

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        return layer.full_layer_layer_norm(states + layer.ff_chunk(states))

    def finish(self, states: Tensor) -> Tensor:
        return states

    def copy_attention(self, layer: Any) -> nn.Module:
        return copy_parts(layer, ["attention"])


def _transform(net: Any, states: Tensor) -> Tensor:
    head = net.predictions
    return head.LayerNorm(head.activation(head.dense(states)))


def _classify(net: Any, states: Tensor) -> Tensor:
    return net.classifier(net.dropout(net.albert.pooler(states[:, 0]).tanh()))


# Without this option, IndicBERT's tokenizer strips vowel signs.
ALBERT = EncoderFamily(
    AlbertBlocks, encoder_frame, {"keep_accents": True}, "Albert", None, _transform, _classify
)
