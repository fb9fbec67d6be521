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

IGNORE = -100  # the label that torch's losses skip


@dataclass
class Source:
    """What an encoder reads: a batch of sentences, in both channels.

    Attributes:
        ids: [batch, length], each row's text pieces, then any phonetic ones, and then padding.
        attention_mask: [batch, length], true where there is no padding.
        tokens: How many text pieces the batch has.
        extras: The rest of `WordTokenizer.inputs`, each [batch, length].
    """

    ids: Tensor
    attention_mask: Tensor
    tokens: int
    extras: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def of(cls, tokenizer: WordTokenizer, sentences: Sequence[Sequence[Word]]) -> Self:
        rows = [tokenizer.inputs(words) for words in sentences]
        tensors = {}
        for name in rows[0]:
            padding = 0 if name == "token_type_ids" else IGNORE
            tensors[name] = pad([row[name] for row in rows], padding)
        ids = tensors.pop("input_ids")
        attention_mask = ids != IGNORE
        is_text = attention_mask & (ids < tokenizer.text_size)
        ids = ids.where(attention_mask, tokenizer.special_tokens.pad)
        return cls(ids, attention_mask, tokens=int(is_text.sum()), extras=tensors)

    @property
    def inputs(self) -> dict[str, Tensor]:
        """The tensors, as the keywords of a `transformers` model."""
        return {"input_ids": self.ids, "attention_mask": self.attention_mask.long(), **self.extras}

    def to(self, device: torch.device) -> Self:
        return moved(self, device)

    def encoded_by(
        self, model: Any, guidance: Guidance | None = None, wanted: Tensor | None = None
    ) -> Any:
        """Return what the model's `encode` makes of this source, for its heads or its decoder.

        Args:
            model: An `Encoder` or a `Generator`.
            guidance: DKGA's, if any.
            wanted: [batch, length]. With it, an `Encoder` finishes only the flagged states.
        """
        extras = self.extras if wanted is None else self.extras | {"wanted": wanted}
        return model.encode(self.ids, self.attention_mask, guidance, **extras)


def pad(rows: Sequence[Sequence[int]], value: int) -> Tensor:
    """[rows, longest row], with `value` after the end of each shorter row."""
    width = max(map(len, rows))
    padded_rows = [list(row) + [value] * (width - len(row)) for row in rows]
    return torch.tensor(padded_rows, dtype=torch.long)


def moved(batch: Nest, device: torch.device) -> Nest:
    """Copy any nest of dataclasses and collections, with its tensors on `device`."""
    return apply_to_collection(batch, Tensor, Tensor.to, device, allow_frozen=True)
