"""Targets made of words: a decoder writes them all, and an encoder fills in the masked ones.

Both compute logits only where there is a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.nn import functional

from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.source import IGNORE, Source, pad
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import LossOutput
from comix_pl.prediction.tokenizer import Word, WordTokenizer


@dataclass
class Target:
    """Decoder input and labels, both [batch, length]; `tokens` counts the labels that are set."""

    inputs: Tensor
    labels: Tensor
    tokens: int

    @classmethod
    def of(cls, tokenizer: WordTokenizer, sentences: Sequence[Sequence[Word]]) -> Self:
        rows = [tokenizer.target(words) for words in sentences]
        labels = pad([row[1:] for row in rows], IGNORE)
        labels[:, : len(tokenizer.special_tokens.target_prefix) - 1] = (
            IGNORE  # given, never predicted
        )
        inputs = pad([row[:-1] for row in rows], tokenizer.special_tokens.pad)
        return cls(inputs, labels, int((labels != IGNORE).sum()))

    def reads(self, source: Source) -> None:
        return None

    def compute_loss(
        self,
        model: Generator,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        scored = self.labels != IGNORE
        logits = model.target_logits(states, source.attention_mask, self.inputs, scored, vocabulary)
        labels = vocabulary.columns(self.labels[scored])
        loss = functional.cross_entropy(logits, labels, label_smoothing=smoothing)
        return LossOutput(loss, len(labels), tokens=len(labels))


@dataclass
class Recovery:
    """The ids under the masks, [batch, length]. Each channel predicts its own pieces."""

    labels: Tensor

    @classmethod
    def of(
        cls,
        tokenizer: WordTokenizer,
        sentences: Sequence[Sequence[Word]],
        masks: Sequence[Sequence[bool]],
    ) -> Self:
        pairs = zip(sentences, masks, strict=True)
        chosen = pad(
            [tokenizer.spread(words, flags, False) for words, flags in pairs], False
        ).bool()
        ids = pad([tokenizer.source(words) for words in sentences], IGNORE)
        return cls(ids.where(chosen, IGNORE))

    def reads(self, source: Source) -> Tensor:
        return self.labels != IGNORE

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        def total(logits: Tensor, labels: Tensor) -> Tensor:
            return functional.cross_entropy(
                logits, labels, reduction="sum", label_smoothing=smoothing if len(labels) else 0
            )

        size = model.tokenizer.text_size
        is_text, is_code = self.reads(source) & (self.labels < size), self.labels >= size
        labels, codes = vocabulary.columns(self.labels[is_text]), self.labels[is_code] - size
        loss = total(model.word_logits(states, is_text, vocabulary), labels)
        if channel := model.phonetic:
            own = model.family.transform(model.net, states[is_code])
            loss = loss + total(
                functional.linear(own, channel.embeddings.weight, channel.bias), codes
            )
        count = len(labels) + len(codes)
        return LossOutput(loss / max(count, 1), count)
