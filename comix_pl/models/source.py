"""Sentences as the padded tensors that an encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import torch
from lightning_utilities.core.apply_func import apply_to_collection
from torch import Tensor

from comix_pl.models.guidance import Guidance
from comix_pl.prediction.tokenizer import Word, WordTokenizer

Nest = TypeVar("Nest")

IGNORE = -100


def pad(rows: Sequence[Sequence[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], dtype=torch.long)


def moved(batch: Nest, device: torch.device) -> Nest:
    """Any nest of dataclasses and collections, with its tensors on `device`."""
    return apply_to_collection(batch, Tensor, Tensor.to, device, allow_frozen=True)


@dataclass
class Source:
    """Encoder input. Tensors are [batch, length]; `tokens` counts text pieces.

    Attributes:
        extras: The rest of `WordTokenizer.inputs`.
    """

    ids: Tensor
    attention_mask: Tensor
    tokens: int
    extras: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def of(cls, tokenizer: WordTokenizer, sentences: Sequence[Sequence[Word]]) -> Self:
        rows = list(map(tokenizer.inputs, sentences))
        extras = {
            name: pad([row[name] for row in rows], 0 if name == "token_type_ids" else IGNORE)
            for name in rows[0]
        }
        ids = extras.pop("input_ids")
        attention_mask = ids != IGNORE
        tokens = int((attention_mask & (ids < tokenizer.text_size)).sum())
        return cls(
            ids.where(attention_mask, tokenizer.special_tokens.pad), attention_mask, tokens, extras
        )

    @property
    def inputs(self) -> dict[str, Tensor]:
        """As a `transformers` model takes them."""
        return {"input_ids": self.ids, "attention_mask": self.attention_mask.long(), **self.extras}

    def to(self, device: torch.device) -> Self:
        return moved(self, device)

    def encoded_by(
        self, model: Any, guidance: Guidance | None = None, wanted: Tensor | None = None
    ) -> Any:
        """An encoder finishes only the states in the mask `wanted`, if there is one."""
        extras = self.extras if wanted is None else self.extras | {"wanted": wanted}
        return model.encode(self.ids, self.attention_mask, guidance, **extras)
