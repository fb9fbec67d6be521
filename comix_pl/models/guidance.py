"""Domain knowledge guided attention (CoMix, section 3.1). It adds no parameters."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

Mode = Literal["two_step", "mask"]


@dataclass
class Guidance:
    """Where tokens of the matrix sentence are led to look.

    Attributes:
        guide: [batch, length, length]. f_ij, a log-weight for token i to look at token j, and
            -inf where it may not. A row that is -inf throughout is not guided.
        mode: `two_step` mixes English into guided tokens before ordinary self-attention
            (Fig. 15); `mask` restricts self-attention itself (Eq. 1-2).
    """

    guide: Tensor
    mode: Mode

    def mix(self, inputs: Tensor, queries: Tensor, keys: Tensor) -> Tensor:
        """Replace each guided x_i by sum_j a_ij x_j, with a averaged over the heads.

        `inputs` is [batch, length, width]; the others are [batch, heads, length, head width].
        """
        _, guided = self._rows(inputs.size(1))
        return torch.where(guided, self.weights(queries, keys) @ inputs, inputs)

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
