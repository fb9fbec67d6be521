"""DistilBERT."""

from typing import Any

from torch import Tensor, nn

from comix_pl.models.family import EncoderFamily, Mix, copy_parts, encoder_frame, mixed


class DistilBertBlocks:
    def __init__(self, base: Any) -> None:
        self.base, self.layers = base, base.transformer.layer

    def embed(self, tokens: Tensor, segments: Tensor | None = None) -> Tensor:
        return self.base.embeddings(None, tokens)

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        heads = layer.attention
        inputs = mixed(mix, states, heads.q_lin, heads.k_lin, heads.n_heads)
        return layer.sa_layer_norm(states + heads(inputs, attention_mask=mask)[0])

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        return layer.output_layer_norm(states + layer.ffn(states))

    def finish(self, states: Tensor) -> Tensor:
        return states

    def copy_attention(self, layer: Any) -> nn.Module:
        return copy_parts(layer, ["attention", "sa_layer_norm"])


def _transform(net: Any, states: Tensor) -> Tensor:
    return net.vocab_layer_norm(net.activation(net.vocab_transform(states)))


def _classify(net: Any, states: Tensor) -> Tensor:
    return net.classifier(net.dropout(net.pre_classifier(states[:, 0]).relu()))


DISTILBERT = EncoderFamily(
    DistilBertBlocks, encoder_frame, {}, "DistilBert", "transformer.layer", _transform, _classify
)
