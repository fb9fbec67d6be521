"""The phonetic channel of a model that has no decoder to attend to it.

Each word's phonetic states are averaged and added to its text states through one matrix, and the
first token gets the average over the sentence. So the stock heads read both channels unchanged.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from comix_pl.errors import ComixError
from comix_pl.models.family import EncoderFamily
from comix_pl.models.guidance import Guidance, stock_forward
from comix_pl.models.phonetic.channel import NEEDS_SOUNDS, PhoneticChannel


class FusedChannel(PhoneticChannel):
    """`bias` is for phonetic MLM, whose output layer is tied to the channel's embeddings."""

    def __init__(self, family: EncoderFamily, base: PreTrainedModel) -> None:
        config = base.config
        width = getattr(config, "embedding_size", config.hidden_size)
        super().__init__(family, base, config.phonetic_pieces, width, gated=False)
        self.fusion = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.bias = nn.Parameter(torch.zeros(config.phonetic_pieces))

    def fuse(self, states: Tensor, is_phonetic: Tensor, word_ids: Tensor) -> Tensor:
        is_first = torch.arange(word_ids.size(1), device=word_ids.device)[:, None] == 0
        reads = (word_ids[:, :, None] == word_ids[:, None]) | is_first
        weights = (reads & is_phonetic[:, None] & ~is_phonetic[:, :, None]).to(states.dtype)
        return states + self.fusion(weights / weights.sum(-1, keepdim=True).clamp(min=1) @ states)


def encode(
    family: EncoderFamily,
    base: PreTrainedModel,
    ids: Tensor,
    attention_mask: Tensor,
    guidance: Guidance | None = None,
    token_type_ids: Tensor | None = None,
    word_ids: Tensor | None = None,
    wanted: Tensor | slice | None = None,
) -> Tensor:
    """[batch, length, width], a state for each of `ids`, in whichever channel it is.

    With the mask `wanted`, only those states need be right; `slice(1)` wants the first of each.
    """
    channel = getattr(base, "phonetic", None)
    if channel is None:
        embeddings = base.get_input_embeddings()(ids)
        with _finishing_only(wanted, family, base):
            return stock_forward(base, embeddings, attention_mask, guidance, token_type_ids)
    if word_ids is None:
        raise ComixError(NEEDS_SOUNDS)
    states, is_phonetic = channel(
        base, type(base).forward, ids, attention_mask, guidance, token_type_ids
    )
    return channel.fuse(states, is_phonetic, word_ids)


@contextmanager
def _finishing_only(
    wanted: Tensor | slice | None, family: EncoderFamily, base: PreTrainedModel
) -> Iterator[None]:
    """The states that nothing will read skip the last layer's feed-forward block."""
    # Gradient checkpointing would compute the block again without these hooks.
    if wanted is None or family.repeats or base.is_activation_checkpointing:
        yield
        return

    def gather(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        return inputs[0][:, wanted] if isinstance(wanted, slice) else inputs[0][wanted]

    def scatter(_: nn.Module, __: object, rows: Tensor) -> Tensor:
        if isinstance(wanted, slice):
            return rows  # which is added to every state
        return rows.new_zeros(*wanted.shape, rows.size(-1)).index_put((wanted,), rows)

    first, second = map(family.layers(base)[-1].get_submodule, family.feed_forward)
    with first.register_forward_pre_hook(gather), second.register_forward_hook(scatter):
        yield
