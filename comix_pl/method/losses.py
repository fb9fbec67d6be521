"""A batch: what the encoder reads, and a target that knows how to judge the model.

Targets made of words: a decoder writes them all, and an encoder fills in the masked ones.

Both compute logits only where there is a label.

The loss of each kind of task head. A target is made from a tuple of arrays for each example.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import torch
from lightning_utilities.core.apply_func import apply_to_collection
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.guidance import Guidance
from comix_pl.models.internals import checkpoint_options
from comix_pl.models.model import Model
from comix_pl.models.source import IGNORE, Source, pad
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import HeadKind
from comix_pl.prediction.tokenizer import Word, WordTokenizer

# Noise is drawn for a whole batch, and tensors are made for one process's share of it.
WHOLE = slice(None)


@dataclass
class LossOutput:
    """
    Attributes:
        loss: The mean over `count` decisions.
        tokens: How many the model read, which count towards the budget.
        accuracy: The share of right decisions, for a classifier.
    """

    loss: Tensor
    count: int
    tokens: int = 0
    accuracy: Tensor | None = None
    task: str | None = None

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        count = sum(part.count for part in parts)

        def mean(name: str) -> Any:
            return sum(getattr(part, name) * part.count for part in parts) / max(count, 1)

        accuracy = None if parts[0].accuracy is None else mean("accuracy")
        return cls(mean("loss"), count, sum(part.tokens for part in parts), accuracy)


class Targets(Protocol):
    def reads(self, source: Source) -> Tensor | None:
        """[batch, length], the encoder's states that `compute_loss` depends on; None for all."""

    def compute_loss(
        self, model: Any, states: Any, source: Source, vocabulary: Vocabulary, smoothing: float
    ) -> LossOutput:
        """Compare what the model makes of its encoder's `states` with this target."""


@dataclass
class Batch:
    """`task` tells the objectives of a multi-task run apart."""

    source: Source
    target: Targets
    guidance: Guidance | None = None
    task: str | None = None

    def compute_loss(
        self, model: Model, vocabulary: Vocabulary, smoothing: float = 0.0, parts: int = 1
    ) -> LossOutput:
        """With several `parts`, the activations of one at a time are held, and computed twice."""
        if parts == 1:
            output = self._loss(model, vocabulary, smoothing)
        else:
            shares = (slice(n, None, parts) for n in range(min(parts, len(self.source.ids))))
            losses = (self._rows(rows)._loss for rows in shares)
            options = checkpoint_options(self.source.ids.device)
            output = LossOutput.pooled(
                [checkpoint(loss, model, vocabulary, smoothing, **options) for loss in losses]
            )
        return replace(output, tokens=output.tokens + self.source.tokens, task=self.task)

    def _loss(self, model: Model, vocabulary: Vocabulary, smoothing: float) -> LossOutput:
        states = self.source.encoded_by(model, self.guidance, self.target.reads(self.source))
        return self.target.compute_loss(model, states, self.source, vocabulary, smoothing)

    def _rows(self, rows: slice) -> Self:
        """Only the tensors are cut, so the counts of tokens are still the whole batch's."""
        return apply_to_collection(self, Tensor, lambda tensor: tensor[rows])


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


Rows = Sequence[tuple[NDArray[Any], ...]]


def _padded(rows: Rows, *values: int) -> list[Tensor]:
    columns = zip(zip(*rows, strict=True), values, strict=True)
    return [pad_sequence([*map(torch.tensor, own)], True, value) for own, value in columns]


@dataclass
class Classes:
    """`labels` are numbers of labels, or a row of flags for each example."""

    task: str
    labels: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, torch.stack([torch.tensor(labels) for (labels,) in rows]))

    def reads(self, source: Source) -> Tensor:
        first = torch.zeros_like(source.attention_mask)
        first[:, 0] = True
        return first

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        logits, labels = model.heads[self.task](states), self.labels
        if labels.ndim == 1:
            right = logits.argmax(1) == labels
            loss = functional.cross_entropy(logits, labels, label_smoothing=smoothing)
        else:
            right = ((logits > 0) == labels).all(1)
            smoothed = labels.to(logits.dtype) * (1 - smoothing) + smoothing / 2
            loss = functional.binary_cross_entropy_with_logits(logits, smoothed) * logits.size(1)
        return LossOutput(loss, len(logits), accuracy=right.float().mean())


@dataclass
class Tags:
    """Both tensors are [batch, words], so that the CRF runs over words and meets no gaps.

    Attributes:
        firsts: Where each word's first piece is in the source.
    """

    task: str
    firsts: Tensor
    labels: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, *_padded(rows, 0, IGNORE))

    def reads(self, source: Source) -> Tensor:
        return torch.zeros_like(source.attention_mask).scatter(1, self.firsts, True)

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        head = model.heads[self.task]
        logits = head(states).take_along_dim(self.firsts[..., None], 1)
        if head.crf:
            loss = -head.crf(logits, self.labels.clamp(min=0), self.labels != IGNORE, "token_mean")
        else:
            loss = functional.cross_entropy(logits.mT, self.labels, label_smoothing=smoothing)
        return LossOutput(loss, int((self.labels != IGNORE).sum()))


@dataclass
class Spans:
    """Both tensors are [batch, length, 2], for starts and ends. Position 0 means "not here".

    Attributes:
        possible: The first and last pieces of the context's words.
        right: Those of every answer in the window. The model may favour any one of them.
    """

    task: str
    possible: Tensor
    right: Tensor

    @classmethod
    def of(cls, task: str, rows: Rows) -> Self:
        return cls(task, *_padded(rows, False, False))

    def reads(self, source: Source) -> Tensor:
        return self.possible.any(-1)

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        logits = model.heads[self.task](states)
        possible, right = (
            logits.where(chosen, -torch.inf).logsumexp(1) for chosen in (self.possible, self.right)
        )
        return LossOutput((possible - right).mean(), len(logits))


TARGETS: Mapping[HeadKind, Callable[[str, Rows], Targets]] = {
    "SequenceClassification": Classes.of,
    "TokenClassification": Tags.of,
    "QuestionAnswering": Spans.of,
}
