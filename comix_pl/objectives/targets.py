"""Targets made of words: a decoder writes them all, and an encoder fills in the masked ones.

Both compute logits only where there is a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.nn import functional

from comix_pl.models.encoder import Encoder
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.tokenizer import Word, WordTokenizer
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import IGNORE, LossOutput, Source, pad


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
        model: Seq2Seq,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        decoded = model.decode(self.inputs, states, source.attention_mask).last_hidden_state
        scored = self.labels != IGNORE
        loss = functional.cross_entropy(
            vocabulary.logits(decoded[scored]),
            vocabulary.columns(self.labels[scored]),
            label_smoothing=smoothing,
        )
        return LossOutput(loss, self.tokens, tokens=self.tokens)


@dataclass
class Recovery:
    """The ids under the masks, [batch, length]. Each channel predicts its own pieces."""

    labels: Tensor
    count: int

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
        return cls(ids.where(chosen, IGNORE), int(chosen.sum()))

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

        scored = self.reads(source)
        labels, states = self.labels[scored], model.transform(states[scored])
        is_text = labels < model.tokenizer.text_size
        loss = total(vocabulary.logits(states[is_text]), vocabulary.columns(labels[is_text]))
        if channel := model.phonetic:
            logits = functional.linear(states[~is_text], channel.embeddings.weight, channel.bias)
            loss = loss + total(logits, labels[~is_text] - model.tokenizer.text_size)
        return LossOutput(loss / max(self.count, 1), self.count)
