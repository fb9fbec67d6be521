"""Batches and the loss that every encoder-decoder objective shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from comix_pl.models.codec import Codec, Word
from comix_pl.models.guidance import Guidance
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import Vocabulary

IGNORE = -100


def pad(rows: Sequence[Sequence[int]], value: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], dtype=torch.long)


@dataclass
class Source:
    """Encoder input. `ids` and `present` are [batch, length]; `tokens` counts text pieces."""

    ids: Tensor
    present: Tensor
    tokens: int

    @classmethod
    def of(cls, codec: Codec, sentences: Sequence[Sequence[Word]]) -> Self:
        ids = pad([codec.source(words) for words in sentences], IGNORE)
        present = ids != IGNORE
        tokens = int((present & (ids < codec.text_size)).sum())
        return cls(ids.where(present, codec.frame.pad), present, tokens)


@dataclass
class Target:
    """Decoder input and labels, both [batch, length]; `tokens` counts the labels that are set."""

    inputs: Tensor
    labels: Tensor
    tokens: int

    @classmethod
    def of(cls, codec: Codec, sentences: Sequence[Sequence[Word]]) -> Self:
        rows = [codec.target(words) for words in sentences]
        labels = pad([row[1:] for row in rows], IGNORE)
        labels[:, : len(codec.frame.target_prefix) - 1] = IGNORE  # given, never predicted
        inputs = pad([row[:-1] for row in rows], codec.frame.pad)
        return cls(inputs, labels, int((labels != IGNORE).sum()))

    def to(self, device: torch.device) -> Self:
        return type(self)(self.inputs.to(device), self.labels.to(device), self.tokens)


@dataclass
class Batch:
    source: Source
    target: Target
    guidance: Guidance | None = None


def loss(model: Seq2Seq, batch: Batch, vocabulary: Vocabulary, smoothing: float = 0.0) -> Tensor:
    """Mean cross-entropy per target token. Logits are computed only where there is a label."""
    memory = model.encode(batch.source.ids, batch.source.present, batch.guidance)
    states = model.decode(batch.target.inputs, memory, batch.source.present).last_hidden_state
    scored = batch.target.labels != IGNORE
    return functional.cross_entropy(
        vocabulary.logits(states[scored]),
        vocabulary.columns(batch.target.labels[scored]),
        label_smoothing=smoothing,
    )
