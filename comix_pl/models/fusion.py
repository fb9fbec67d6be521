"""The phonetic channel of a model that has no decoder to attend to it.

Each word's phonetic states are averaged and added to its text states through one matrix, and the
first token gets the average over the sentence. So the stock heads read both channels unchanged.
"""

from typing import Any

import torch
from torch import Tensor, nn

from comix_pl.errors import ComixError
from comix_pl.models.channels import encode_text
from comix_pl.models.family import Blocks, EncoderFamily
from comix_pl.models.guidance import Guidance
from comix_pl.models.phonetic import NEEDS_SOUNDS, PhoneticChannel


class FusedChannel(PhoneticChannel):
    """`bias` is for phonetic MLM, whose output layer is tied to the channel's embeddings."""

    def __init__(self, blocks: Blocks, config: Any) -> None:
        width = getattr(config, "embedding_size", config.hidden_size)
        super().__init__(blocks, config.phonetic_pieces, width, gated=False)
        self.fusion = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.bias = nn.Parameter(torch.zeros(config.phonetic_pieces))

    def fuse(self, states: Tensor, is_sound: Tensor, word_ids: Tensor) -> Tensor:
        reads = word_ids[:, :, None] == word_ids[:, None]
        reads[:, 0] = True
        weights = (reads & is_sound[:, None] & ~is_sound[:, :, None]).to(states.dtype)
        return states + self.fusion(weights / weights.sum(-1, keepdim=True).clamp(min=1) @ states)


def encode(
    family: EncoderFamily,
    base: Any,
    ids: Tensor,
    present: Tensor,
    guidance: Guidance | None = None,
    token_type_ids: Tensor | None = None,
    word_ids: Tensor | None = None,
    wanted: Tensor | None = None,
) -> Tensor:
    """[batch, length, width], a state for each of `ids`, in whichever channel it is.

    With the mask `wanted`, only those states need be right.
    """
    blocks, lookup = family.blocks(base), base.get_input_embeddings()
    channel = getattr(base, "phonetic", None)
    if channel is None:
        return encode_text(blocks, lookup(ids), present, guidance, token_type_ids, wanted)
    if word_ids is None:
        raise ComixError(NEEDS_SOUNDS)
    states, is_sound = channel(blocks, lookup, ids, present, guidance, token_type_ids)
    return channel.fuse(states, is_sound, word_ids)
