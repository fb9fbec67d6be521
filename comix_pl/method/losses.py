"""The three losses that most stages train with, and the batches that they take.

Each is a mean of negative log-likelihoods. With x the source:

    decoder_loss       -log p(y_t | y_<t, x)    over the pieces y_t that a decoder writes
    masked_word_loss   -log p(x_i | noised x)   over the pieces x_i under an encoder's masks
    head_loss          -log p(label | x)        over a task's classes, tags or answer spans

Logits are computed only where there is a label. Their last axis is the `Vocabulary`'s columns,
which in training may be fewer than the model's tokens.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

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
from comix_pl.models.heads import Head, StockInputs
from comix_pl.models.internals import checkpoint_options
from comix_pl.models.model import Model
from comix_pl.models.source import IGNORE, Source, pad
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import HeadKind
from comix_pl.prediction.tokenizer import Word, WordTokenizer

# Noise is drawn for a whole batch, and tensors are made for one process's share of it.
WHOLE = slice(None)
# For each example, the arrays that its task's `target` gives.
Rows = Sequence[tuple[NDArray[Any], ...]]


@dataclass
class LossOutput:
    """A batch's loss, with what it takes to pool it with other batches'.

    Attributes:
        loss: The mean over `count` decisions.
        written: How many pieces a decoder wrote. They count towards the budget, as sources do.
        accuracy: The share of right decisions, for a classifier.
    """

    loss: Tensor
    count: int
    written: int = 0
    accuracy: Tensor | None = None


@dataclass
class Batch:
    """What the encoder reads, and what the model should make of it.

    Attributes:
        guidance: DKGA's, for the encoder.
        task: The head that it trains, or `mlm`. It tells a multi-task run's objectives apart.
    """

    source: Source
    target: "DecoderTarget | MaskedTarget | HeadTarget | EmbeddingTarget"
    guidance: Guidance | None = None
    task: str | None = None


@dataclass
class DecoderTarget:
    """A decoder's input, and the piece that follows each of its own. Both are [batch, length]."""

    inputs: Tensor
    labels: Tensor

    @classmethod
    def of(cls, tokenizer: WordTokenizer, sentences: Sequence[Sequence[Word]]) -> Self:
        rows = [tokenizer.target(words) for words in sentences]
        inputs = pad([row[:-1] for row in rows], tokenizer.special_tokens.pad)
        labels = pad([row[1:] for row in rows], IGNORE)
        forced = len(tokenizer.special_tokens.target_prefix) - 1  # such as a language tag
        labels[:, :forced] = IGNORE
        return cls(inputs, labels)


def decoder_loss(
    model: Generator, batch: Batch, vocabulary: Vocabulary, smoothing: float = 0.0
) -> LossOutput:
    """Cross-entropy of each target piece, given the source and the pieces before it.

    Args:
        model: A model that writes text.
        batch: One with a `DecoderTarget`.
        vocabulary: The tokens that the softmax is over.
        smoothing: The share of each label that is spread over all tokens.
    """
    source, target = batch.source, batch.target
    assert isinstance(target, DecoderTarget)
    memory = source.encoded_by(model, batch.guidance)
    has_label = target.labels != IGNORE  # [batch, length]
    logits = model.target_logits(  # [pieces, columns]
        memory, source.attention_mask, target.inputs, has_label, vocabulary
    )
    labels = vocabulary.columns(target.labels[has_label])  # [pieces]
    loss = functional.cross_entropy(logits, labels, label_smoothing=smoothing)
    return LossOutput(loss, len(labels), written=len(labels))


@dataclass
class MaskedTarget:
    """The ids under a source's masks, [batch, length], and `IGNORE` everywhere else."""

    labels: Tensor

    @classmethod
    def of(
        cls,
        tokenizer: WordTokenizer,
        sentences: Sequence[Sequence[Word]],
        masks: Sequence[Sequence[bool]],
    ) -> Self:
        """From the sentences before any noise, and a flag for each word that is masked."""
        flags_by_piece = [
            tokenizer.spread(words, flags, False)
            for words, flags in zip(sentences, masks, strict=True)
        ]
        is_masked = pad(flags_by_piece, False).bool()
        ids = pad([tokenizer.source(words) for words in sentences], IGNORE)
        return cls(ids.where(is_masked, IGNORE))


def masked_word_loss(
    model: Encoder, batch: Batch, vocabulary: Vocabulary, smoothing: float = 0.0
) -> LossOutput:
    """Cross-entropy of each masked piece. A phonetic channel predicts its own pieces.

    Args:
        model: An encoder, with its masked-language-model head.
        batch: One with a `MaskedTarget`.
        vocabulary: The tokens that the text channel's softmax is over.
        smoothing: The share of each label that is spread over all tokens.
    """

    def summed_loss(logits: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(
            logits, labels, reduction="sum", label_smoothing=smoothing if len(labels) else 0
        )

    assert isinstance(batch.target, MaskedTarget)
    ids = batch.target.labels  # [batch, length]
    is_masked = ids != IGNORE
    states = batch.source.encoded_by(model, batch.guidance, wanted=is_masked)

    text_size = model.tokenizer.text_size  # phonetic ids start here
    is_text = is_masked & (ids < text_size)
    text_logits = model.word_logits(states, is_text, vocabulary)  # [pieces, columns]
    text_labels = vocabulary.columns(ids[is_text])
    loss = summed_loss(text_logits, text_labels)

    is_code = ids >= text_size
    code_labels = ids[is_code] - text_size
    if channel := model.phonetic:
        code_states = model.family.transform(model.net, states[is_code])  # [pieces, width]
        code_logits = functional.linear(code_states, channel.embeddings.weight, channel.bias)
        loss = loss + summed_loss(code_logits, code_labels)

    count = len(text_labels) + len(code_labels)
    return LossOutput(loss / max(count, 1), count)


def task_loss(
    model: Model, batch: Batch, vocabulary: Vocabulary, smoothing: float = 0.0
) -> LossOutput:
    """-log p(label | x) for an encoder, and -mean_t log p(y_t | y_<t, x) for a decoder.

    Args:
        model: An encoder with the task's head, or an encoder-decoder.
        batch: The task's examples.
        vocabulary: The tokens that a decoder's softmax is over.
        smoothing: The share of each label that is spread over all labels or tokens.
    """
    if isinstance(model, Encoder):
        return head_loss(model, batch, smoothing)
    assert isinstance(model, Generator)
    return decoder_loss(model, batch, vocabulary, smoothing)


def head_loss(model: Encoder, batch: Batch, smoothing: float = 0.0) -> LossOutput:
    """The loss of the head for the batch's task: see `Classes`, `Tags` and `Spans`.

    Args:
        model: An encoder that has that head.
        batch: One with a `HeadTarget`.
        smoothing: The share of each label that is spread over all labels.
    """
    source, target = batch.source, batch.target
    assert isinstance(target, HeadTarget)
    states = source.encoded_by(model, batch.guidance, wanted=target.states_read(source))
    return target.loss(model.heads[batch.task], states, smoothing)


@dataclass
class Classes:
    """A classifier's labels: [batch] numbers, or with several a text, [batch, labels] flags."""

    labels: Tensor

    @classmethod
    def of(cls, rows: Rows) -> Self:
        return cls(torch.stack([torch.tensor(labels) for (labels,) in rows]))

    def states_read(self, source: Source) -> Tensor:
        """[batch, length]: the first token's alone."""
        return first_tokens(source)

    def loss(self, head: Head, states: Tensor | StockInputs, smoothing: float) -> LossOutput:
        """Cross-entropy; with several labels, the sum of each label's binary cross-entropy."""
        logits = head(states)  # [batch, labels]
        if self.labels.ndim == 1:
            is_right = logits.argmax(1) == self.labels
            loss = functional.cross_entropy(logits, self.labels, label_smoothing=smoothing)
        else:
            is_right = ((logits > 0) == self.labels).all(1)
            smoothed = self.labels.to(logits.dtype) * (1 - smoothing) + smoothing / 2
            loss = functional.binary_cross_entropy_with_logits(logits, smoothed) * logits.size(1)
        return LossOutput(loss, len(logits), accuracy=is_right.float().mean())


@dataclass
class Tags:
    """A tagger's labels. Both tensors are [batch, words], so that a CRF meets no gaps.

    Attributes:
        firsts: Where each word's first piece is in the source.
    """

    firsts: Tensor
    labels: Tensor

    @classmethod
    def of(cls, rows: Rows) -> Self:
        firsts, labels = zip(*rows, strict=True)
        return cls(_padded(firsts, 0), _padded(labels, IGNORE))

    def states_read(self, source: Source) -> Tensor:
        """[batch, length]: those of the words' first pieces."""
        return torch.zeros_like(source.attention_mask).scatter(1, self.firsts, True)

    def loss(self, head: Head, states: Tensor | StockInputs, smoothing: float) -> LossOutput:
        """For each word: the CRF's negative log-likelihood, or with no CRF, cross-entropy."""
        logits = head(states).take_along_dim(self.firsts[..., None], 1)  # [batch, words, labels]
        is_word = self.labels != IGNORE
        if head.crf:
            loss = -head.crf(logits, self.labels.clamp(min=0), is_word, "token_mean")
        else:
            loss = functional.cross_entropy(logits.mT, self.labels, label_smoothing=smoothing)
        return LossOutput(loss, int(is_word.sum()))


@dataclass
class Spans:
    """Answers. Both tensors are [batch, length, 2], for starts and ends. Position 0 is "not here".

    Attributes:
        possible: The first and last pieces of the context's words.
        right: Those of every answer in the window. The model may favour any one of them.
    """

    possible: Tensor
    right: Tensor

    @classmethod
    def of(cls, rows: Rows) -> Self:
        possible, right = zip(*rows, strict=True)
        return cls(_padded(possible, False), _padded(right, False))

    def states_read(self, source: Source) -> Tensor:
        """[batch, length]: those where an answer may start or end."""
        return self.possible.any(-1)

    def loss(self, head: Head, states: Tensor | StockInputs, smoothing: float) -> LossOutput:
        """-log of the probability that all right starts have together, and likewise for ends."""
        logits = head(states)  # [batch, length, 2]
        log_possible = logits.where(self.possible, -torch.inf).logsumexp(1)
        log_right = logits.where(self.right, -torch.inf).logsumexp(1)
        return LossOutput((log_possible - log_right).mean(), len(logits))


HeadTarget = Classes | Tags | Spans
HEAD_TARGETS: Mapping[HeadKind, Callable[[Rows], HeadTarget]] = {
    "SequenceClassification": Classes.of,
    "TokenClassification": Tags.of,
    "QuestionAnswering": Spans.of,
}


@dataclass
class EmbeddingTarget:
    """The embedding that each text should get, [batch, width]. `distillation.py` has its loss."""

    embeddings: Tensor


def first_tokens(source: Source) -> Tensor:
    """[batch, length], true at each row's first token."""
    is_first = torch.zeros_like(source.attention_mask)
    is_first[:, 0] = True
    return is_first


def _padded(arrays: Sequence[NDArray[Any]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(array) for array in arrays], True, value)


def loss_in_parts(
    compute_loss: Callable[[Batch], LossOutput], batch: Batch, parts: int
) -> LossOutput:
    """`compute_loss(batch)`, in less memory.

    The activations of one part at a time are held, and are computed again in the backward pass.
    """
    if parts == 1:
        return compute_loss(batch)
    ids = batch.source.ids
    outputs = []
    for first in range(min(parts, len(ids))):
        part = _rows(batch, slice(first, None, parts))
        # Only a bare tensor tells `checkpoint` on which GPU to repeat the random draws.
        output = checkpoint(
            lambda _, part: compute_loss(part), ids, part, **checkpoint_options(ids.device)
        )
        outputs.append(output)
    count = sum(output.count for output in outputs)
    written = sum(output.written for output in outputs)

    def pooled(means: Sequence[Tensor]) -> Tensor:
        totals = [mean * output.count for mean, output in zip(means, outputs, strict=True)]
        return torch.stack(totals).sum() / max(count, 1)

    accuracies = [output.accuracy for output in outputs if output.accuracy is not None]
    loss = pooled([output.loss for output in outputs])
    return LossOutput(loss, count, written, pooled(accuracies) if accuracies else None)


def _rows(batch: Batch, rows: slice) -> Batch:
    return apply_to_collection(batch, Tensor, lambda tensor: tensor[rows])
