"""Decode sentences' tags under a linear-chain CRF, with their probabilities.

`transitions` are [labels + 2, labels]. The first rows score a step from each tag to the next. The
last two rows score a tag as a sentence's first, and as its last.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from comix_pl.prediction.model import Floats

Indices = NDArray[numpy.intp]
_WORDS_PER_BATCH = 5_000


class Decoded(NamedTuple):
    """A sentence's best tags, the probability of them all, and [words, labels] marginals."""

    tags: list[int]
    probability: float
    marginals: Floats


def decode(logits: Sequence[Floats], transitions: Floats) -> list[Decoded]:
    """Find the best tags of each sentence, from its [words, labels] logits."""
    no_words = Decoded([], 1.0, transitions[:0])
    decoded = [no_words] * len(logits)
    for numbers, batch in batches(logits):
        tags = _viterbi(batch, transitions)
        probabilities = numpy.exp(log_likelihoods(batch, tags, transitions)).clip(max=1)
        marginals = _marginals(batch, transitions)
        for row, number in enumerate(numbers):
            decoded[number] = Decoded(tags[row].tolist(), float(probabilities[row]), marginals[row])
    return decoded


def batches(logits: Sequence[Floats]) -> Iterator[tuple[list[int], Floats]]:
    """Group sentences of the same length, so that none is padded. Empty ones are left out.

    Yields:
        The numbers of a batch's sentences, and their [batch, words, ...] logits.
    """
    by_length: dict[int, list[int]] = {}
    for number, sentence_logits in enumerate(logits):
        by_length.setdefault(len(sentence_logits), []).append(number)
    by_length.pop(0, None)
    for length, numbers in by_length.items():
        batch_size = max(_WORDS_PER_BATCH // length, 1)
        for start in range(0, len(numbers), batch_size):
            batch_numbers = numbers[start : start + batch_size]
            yield batch_numbers, numpy.stack([logits[number] for number in batch_numbers])


def log_likelihoods(logits: Floats, tags: Indices, transitions: Floats) -> Floats:
    """[batch], the log-probability of [batch, words] tags under [batch, words, labels] logits."""
    steps, first, last = _split(transitions)
    emitted = numpy.take_along_axis(logits, tags[..., None], 2).sum((1, 2))
    stepped = steps[tags[:, :-1], tags[:, 1:]].sum(1)
    path_scores = first[tags[:, 0]] + emitted + stepped + last[tags[:, -1]]
    by_last_tag = _forward(logits, steps, first)[:, -1] + logits[:, -1] + last
    return path_scores - numpy.logaddexp.reduce(by_last_tag, 1)


def _split(transitions: Floats) -> tuple[Floats, Floats, Floats]:
    """The scores of steps, [labels, labels]; of a first tag, [labels]; and of a last, [labels]."""
    return transitions[:-2], transitions[-2], transitions[-1]


def _viterbi(logits: Floats, transitions: Floats) -> Indices:
    """[batch, words], the tags of each sentence's best path."""
    steps, first, last = _split(transitions)
    best_scores = first + logits[:, 0]  # [batch, labels], by the tag that a path ends in
    backpointers = []
    for word in range(1, logits.shape[1]):
        scores = best_scores[:, :, None] + steps
        backpointers.append(scores.argmax(1))
        best_scores = scores.max(1) + logits[:, word]

    rows = numpy.arange(len(logits))
    reversed_path = [(best_scores + last).argmax(1)]
    for previous_tags in reversed(backpointers):
        reversed_path.append(previous_tags[rows, reversed_path[-1]])
    return numpy.stack(reversed_path[::-1], 1)


def _marginals(logits: Floats, transitions: Floats) -> Floats:
    """[batch, words, labels], the probability of each word's tag over all paths."""
    steps, first, last = _split(transitions)
    backward = _forward(logits[:, ::-1], steps.T, last)[:, ::-1]
    scores = _forward(logits, steps, first) + logits + backward
    return numpy.exp(scores - numpy.logaddexp.reduce(scores, 2, keepdims=True))


def _forward(logits: Floats, steps: Floats, first: Floats) -> Floats:
    """[batch, words, labels], the log of the sum over all paths that lead to a word's tag.

    The word's own logit is not included. Maxima are subtracted so that `exp` cannot overflow.
    """
    totals = numpy.empty_like(logits)
    totals[:, 0] = first
    max_step = steps.max(0)
    weights = numpy.exp(steps - max_step)
    for word in range(1, logits.shape[1]):
        before = totals[:, word - 1] + logits[:, word - 1]
        max_before = before.max(1, keepdims=True)
        summed = numpy.exp(before - max_before) @ weights
        totals[:, word] = numpy.log(summed) + max_before + max_step
    return totals
