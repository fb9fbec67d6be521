"""Run a stock encoder block by block, with guidance and a phonetic channel if given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from comix_pl.models.family import Blocks
from comix_pl.models.guidance import Guidance


@dataclass
class Channel:
    """One sequence for the encoder.

    Attributes:
        tokens: [batch, length, width], embeddings without positions.
        present: [batch, length], False at padding.
        attention: By layer number, what the channel attends with. It skips other layers.
        segments: [batch, length], 1 in the second of two sentences.
        wanted: [batch, length], the outputs that will be read, if not all. The others skip the
            last feed-forward block, and mean nothing.
    """

    tokens: Tensor
    present: Tensor
    attention: Mapping[int, Any]
    segments: Tensor | None = None
    wanted: Tensor | None = None


def encode_channel(blocks: Blocks, channel: Channel, guidance: Guidance | None = None) -> Tensor:
    """[batch, length, width]. Positions, feed-forward blocks and norms are the encoder's own."""
    states = blocks.embed(channel.tokens, channel.segments)
    mask, mix = additive(channel.present, states.dtype), None
    if guidance and guidance.mode == "mask":
        mask = guidance.mask(states.size(1))
    elif guidance:
        mix = guidance.mix
    for number, attention in channel.attention.items():
        states = blocks.attend(attention, states, mask, mix)
        layer, wanted = blocks.layers[number], channel.wanted
        if wanted is not None and number == max(channel.attention):
            states = states.index_put((wanted,), blocks.feed_forward(layer, states[wanted]))
        else:
            states = blocks.feed_forward(layer, states)
    return blocks.finish(states)


def encode_text(
    blocks: Blocks,
    tokens: Tensor,
    present: Tensor,
    guidance: Guidance | None = None,
    segments: Tensor | None = None,
    wanted: Tensor | None = None,
) -> Tensor:
    channel = Channel(tokens, present, dict(enumerate(blocks.layers)), segments, wanted)
    return encode_channel(blocks, channel, guidance)


def additive(present: Tensor, dtype: torch.dtype) -> Tensor:
    """[batch, 1, 1, length]: 0 where a key is present and the lowest float elsewhere."""
    mask = torch.zeros_like(present, dtype=dtype).masked_fill(~present, torch.finfo(dtype).min)
    return mask[:, None, None]
