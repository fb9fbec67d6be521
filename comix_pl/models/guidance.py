"""Where guidance enters a stock encoder. `method/dkga.py` has what it computes.

It enters at the word embeddings, or through an attention function that `transformers` calls in
each layer. With no guidance, that function is the stock one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.utils import ModelOutput

IMPLEMENTATION = "comix_guided"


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
    inputs = AttentionInputs(query, key, value, attention_mask)
    if guidance:
        inputs = guidance.steer(inputs, options.get("scaling"))
    return sdpa_attention_forward(module, *inputs, **options)


AttentionInterface.register(IMPLEMENTATION, _attend)
AttentionMaskInterface.register(IMPLEMENTATION, sdpa_mask)


def additive(attention_mask: Tensor, dtype: torch.dtype) -> Tensor:
    """[batch, 1, 1, length]: 0 at a token, and the lowest float at padding.

    Given this, `transformers` makes no mask of its own, for which it would wait on a GPU.
    """
    zeros = torch.zeros_like(attention_mask, dtype=dtype)
    return zeros.masked_fill(~attention_mask, torch.finfo(dtype).min)[:, None, None]


def embedded(encoder: Any, ids: Tensor) -> Tensor:
    """What an encoder takes as `inputs_embeds`. Marian's scales its lookup's output itself."""
    embeddings = encoder.get_input_embeddings()(ids)
    return embeddings * encoder.embed_scale if hasattr(encoder, "embed_scale") else embeddings


def stock_forward(
    forward: Callable[..., ModelOutput],
    embeddings: Tensor,
    attention_mask: Tensor,
    guidance: Guidance | None = None,
    token_type_ids: Tensor | None = None,
) -> Tensor:
    """[batch, length, width], the last states of a stock encoder's `forward`."""
    if guidance and guidance.acts_on_embeddings:
        embeddings, guidance = guidance.embed(embeddings), None
    extras = {"guidance": guidance, "token_type_ids": token_type_ids}
    return forward(
        inputs_embeds=embeddings,
        attention_mask=additive(attention_mask, embeddings.dtype),
        **{name: value for name, value in extras.items() if value is not None},
    ).last_hidden_state
