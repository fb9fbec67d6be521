"""Decode sentences' tags under a linear-chain CRF, with their probabilities.

`transitions` are [labels + 2, labels]: from each tag to the next, and then the scores of a first
tag and of a last.
"""

from collections.abc import Iterator, Sequence

import numpy
from numpy.typing import NDArray

from comix_pl.prediction.model import Floats

Indices = NDArray[numpy.intp]
_CELLS = 5_000  # words in a batch


def batches(logits: Sequence[Floats]) -> Iterator[tuple[list[int], Floats]]:
    """The sentences that have words, by length: their numbers, and [batch, words, ...] logits."""
    by_length: dict[int, list[int]] = {}
    for number, own in enumerate(logits):
        by_length.setdefault(len(own), []).append(number)
    by_length.pop(0, None)
    for length, numbers in by_length.items():
        count = max(_CELLS // length, 1)
        for start in range(0, len(numbers), count):
            some = numbers[start : start + count]
            yield some, numpy.stack([logits[number] for number in some])


def log_likelihoods(logits: Floats, tags: Indices, transitions: Floats) -> Floats:
    """Of each sentence's tags in a batch."""
    steps, first, last = transitions[:-2], transitions[-2], transitions[-1]
    emitted = numpy.take_along_axis(logits, tags[..., None], 2).sum((1, 2))
    path = first[tags[:, 0]] + emitted + steps[tags[:, :-1], tags[:, 1:]].sum(1) + last[tags[:, -1]]
    ends = _reaching(logits, steps, first)[:, -1] + logits[:, -1] + last
    return path - numpy.logaddexp.reduce(ends, 1)


def decode(logits: Sequence[Floats], transitions: Floats) -> list[tuple[list[int], float, Floats]]:
    """For each sentence: the best tags, their probability, and [words, labels] marginals."""
    steps, first, last = transitions[:-2], transitions[-2], transitions[-1]
    found = [(list[int](), 1.0, transitions[:0])] * len(logits)
    for numbers, batch in batches(logits):
        tags = _viterbi(batch, steps, first, last)
        chances = numpy.exp(log_likelihoods(batch, tags, transitions)).clip(max=1).tolist()
        backward = _reaching(batch[:, ::-1], steps.T, last)[:, ::-1]
        through = _reaching(batch, steps, first) + batch + backward
        marginals = numpy.exp(through - numpy.logaddexp.reduce(through, 2, keepdims=True))
        for number, *own in zip(numbers, tags.tolist(), chances, marginals, strict=True):
            found[number] = tuple(own)
    return found


def _reaching(logits: Floats, steps: Floats, first: Floats) -> Floats:
    """For each word and tag, the log of the summed paths that lead to it, without its own logit."""
    totals = numpy.empty_like(logits)
    totals[:, 0] = first
    highest = steps.max(0)
    weights = numpy.exp(steps - highest)
    for word in range(1, logits.shape[1]):
        before = totals[:, word - 1] + logits[:, word - 1]
        most = before.max(1, keepdims=True)
        totals[:, word] = numpy.log(numpy.exp(before - most) @ weights) + most + highest
    return totals


def _viterbi(logits: Floats, steps: Floats, first: Floats, last: Floats) -> Indices:
    best, origins = first + logits[:, 0], []
    for word in range(1, logits.shape[1]):
        scores = best[:, :, None] + steps
        origins.append(scores.argmax(1))
        best = scores.max(1) + logits[:, word]
    path, rows = [(best + last).argmax(1)], numpy.arange(len(logits))
    for own in reversed(origins):
        path.append(own[rows, path[-1]])
    return numpy.stack(path[::-1], 1)
