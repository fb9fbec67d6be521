"""Batches of similar lengths, filled to a token budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

Integers = NDArray[numpy.int64]


@dataclass(frozen=True)
class BatchLimit:
    """The most that a batch holds. Tokens are counted with padding."""

    tokens: float = math.inf
    examples: float = math.inf

    def holds(self, examples: int, length: int) -> bool:
        return examples <= self.examples and examples * length <= self.tokens


def pack(lengths: Integers, limit: BatchLimit, order: Integers | None = None) -> Iterator[Integers]:
    """Cut `order` (by default, shortest first) into batches.

    `lengths` is [examples, 2], for source and target. Without a decoder, a target's is 0.
    """
    order = lengths.sum(1).argsort(kind="stable") if order is None else order
    start = sources = targets = 0
    for end, (source, target) in enumerate(lengths[order].tolist()):
        sources, targets = max(sources, source), max(targets, target)
        if end > start and not limit.holds(end - start + 1, sources + targets):
            yield order[start:end]
            start, sources, targets = end, source, target
    if len(order):
        yield order[start:]


def epoch(lengths: Integers, limit: BatchLimit, random: Generator) -> list[Integers]:
    """Every example once. Sorting by source within bands of target length pads both little."""
    band = numpy.floor(numpy.log(lengths[:, 1].clip(1)) * 6 + random.random()).astype(int)
    source = lengths[:, 0] + random.random(len(lengths))
    order = numpy.lexsort((numpy.where(band % 2, -source, source), band))
    batches = list(pack(lengths, limit, order))
    return [batches[number] for number in random.permutation(len(batches))]


def epochs(lengths: Integers, limit: BatchLimit, seed: int) -> Iterator[Integers]:
    """Batches without end."""
    for number in count():
        yield from epoch(lengths, limit, default_rng([seed, number]))
