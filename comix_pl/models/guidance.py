"""Domain knowledge guided attention (CoMix, section 3.1). It adds no parameters.

It is an attention function that `transformers` calls in each layer of a stock encoder. The
projections are affine and each row of weights sums to one, so mixing a layer's queries, keys and
values is mixing its input, as the paper has it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.utils import ModelOutput

Mode = Literal["two_step", "embeddings", "added", "mask"]
IMPLEMENTATION = "comix_guided"


@dataclass
class Guidance:
    """Where tokens of the matrix sentence are led to look.

    Attributes:
        guide: [batch, length, length]. f_ij, a log-weight for token i to look at token j, and
            -inf where it may not. A row that is -inf throughout is not guided.
        mode: `two_step` mixes English into guided tokens before ordinary self-attention
            (Fig. 15); `embeddings` mixes once, before positions are added, and `added` keeps the
            token's own embedding beside that mix; `mask` restricts self-attention itself (Eq. 1-2).
    """

    guide: Tensor
    mode: Mode

    @property
    def acts_on_embeddings(self) -> bool:
        return self.mode in ("embeddings", "added")

    def mix(
        self, queries: Tensor, keys: Tensor, values: Tensor, scaling: float | None = None
    ) -> list[Tensor]:
        """In each of them, replace a guided x_i by sum_j a_ij x_j, with a averaged over the heads.

        They are [batch, heads, length, head width]. `scaling` is the layer's own for its scores.
        """
        scaled = queries if scaling is None else queries * (scaling * math.sqrt(keys.size(-1)))
        guided, weights = self._rows(keys.size(2))[1][:, None], self.weights(scaled, keys)
        return [
            torch.where(guided, torch.einsum("bij,bhjd->bhid", weights, x), x)
            for x in (queries, keys, values)
        ]

    def embed(self, embeddings: Tensor) -> Tensor:
        """Give sum_j a_ij x_j to each guided word embedding, of [batch, length, width].

        A layer's input has its position in it, so there a decoder takes the mix for the English
        word in its own place, and skips the slot. A word embedding has none.
        """
        guided, own = self._rows(embeddings.size(1))[1], embeddings[:, None]
        mixed = self.weights(own, own) @ embeddings
        return torch.where(
            guided, mixed + embeddings if self.mode == "added" else mixed, embeddings
        )

    def weights(self, queries: Tensor, keys: Tensor) -> Tensor:
        """[batch, length, length], a_ij. Rows that are not guided mean nothing."""
        guide, guided = self._rows(keys.size(2))
        scores = queries @ keys.transpose(-1, -2) / math.sqrt(keys.size(-1))
        return (scores + guide.where(guided, 0)[:, None]).softmax(-1).mean(1)

    def mask(self, length: int) -> Tensor:
        """[batch, 1, length, length], additive. A row with no key sees only itself."""
        guide, guided = self._rows(length)
        itself = torch.eye(length, device=guide.device).log()
        return guide.where(guided, itself).clamp(min=torch.finfo(guide.dtype).min)[:, None]

    def _rows(self, length: int) -> tuple[Tensor, Tensor]:
        guide = self.guide[:, :length, :length]
        return guide, guide.isfinite().any(-1, keepdim=True)


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    guidance: Guidance | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if guidance and guidance.mode == "mask":
        attention_mask = guidance.mask(key.size(2))
    elif guidance:
        query, key, value = guidance.mix(query, key, value, options.get("scaling"))
    return sdpa_attention_forward(module, query, key, value, attention_mask, **options)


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
