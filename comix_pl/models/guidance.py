"""Where guidance enters a stock encoder. `method/dkga.py` has what it computes.

It enters at the word embeddings, or through an attention function that `transformers` calls in
each layer. With no guidance, that function is the stock one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.utils import ModelOutput

IMPLEMENTATION = "comix_guided"  # the name under which `transformers` knows that function


class AttentionInputs(NamedTuple):
    """What a layer's self-attention runs on. All but `mask` are [batch, heads, length, width]."""

    queries: Tensor
    keys: Tensor
    values: Tensor
    mask: Tensor | None


class Guidance(Protocol):
    """A change to what an encoder's tokens attend to."""

    @property
    def acts_on_embeddings(self) -> bool:
        """Whether `embed` is called once, or else `steer` in every layer."""

    def embed(self, embeddings: Tensor) -> Tensor:
        """New word embeddings, [batch, length, width], before positions are added."""

    def steer(self, inputs: AttentionInputs, scaling: float | None) -> AttentionInputs:
        """New inputs for one layer. `scaling` is the layer's factor for its attention scores."""


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    guidance: Guidance | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """Run the stock attention, on inputs that the guidance has steered if there is any."""
    inputs = AttentionInputs(query, key, value, attention_mask)
    if guidance:
        inputs = guidance.steer(inputs, options.get("scaling"))
    return sdpa_attention_forward(module, *inputs, **options)


AttentionInterface.register(IMPLEMENTATION, _attend)
AttentionMaskInterface.register(IMPLEMENTATION, sdpa_mask)


def additive_mask(attention_mask: Tensor, dtype: torch.dtype) -> Tensor:
    """Turn [batch, length] flags into [batch, 1, 1, length]: 0, or the lowest float at padding.

    Given this, `transformers` makes no mask of its own, for which it would wait on a GPU.
    """
    zeros = torch.zeros_like(attention_mask, dtype=dtype)
    return zeros.masked_fill(~attention_mask, torch.finfo(dtype).min)[:, None, None]


def word_embeddings(encoder: PreTrainedModel, ids: Tensor) -> Tensor:
    """[batch, length, width], what an encoder takes as `inputs_embeds` in place of `ids`.

    Marian's encoder keeps the embeddings' scale outside its lookup, so it is applied here.
    """
    embeddings = encoder.get_input_embeddings()(ids)
    return embeddings * encoder.embed_scale if hasattr(encoder, "embed_scale") else embeddings


def stock_forward(
    forward: Callable[..., ModelOutput],
    embeddings: Tensor,
    attention_mask: Tensor,
    guidance: Guidance | None = None,
    token_type_ids: Tensor | None = None,
) -> Tensor:
    """Run a stock encoder under guidance.

    Args:
        forward: The encoder, or a forward pass that is bound to it.
        embeddings: [batch, length, width], the word embeddings.
        attention_mask: [batch, length], true where there is no padding.
        guidance: With None, the result is the stock model's.
        token_type_ids: [batch, length], for an encoder that reads them.

    Returns:
        [batch, length, width], the last layer's states.
    """
    extras: dict[str, Guidance | Tensor] = {}
    if guidance and guidance.acts_on_embeddings:
        embeddings = guidance.embed(embeddings)
    elif guidance is not None:
        extras["guidance"] = guidance
    if token_type_ids is not None:
        extras["token_type_ids"] = token_type_ids
    mask = additive_mask(attention_mask, embeddings.dtype)
    return forward(inputs_embeds=embeddings, attention_mask=mask, **extras).last_hidden_state
