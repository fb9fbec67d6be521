"""Batches of similar lengths, filled to a token budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

Integers = NDArray[numpy.int64]

_BANDS_PER_LOG_LENGTH = 6  # so the longest target in a band is about 18% longer than the shortest


@dataclass(frozen=True)
class BatchLimit:
    """The most that a batch holds. Tokens are counted with padding."""

    tokens: float = math.inf
    examples: float = math.inf

    def holds(self, examples: int, length: int) -> bool:
        return examples <= self.examples and examples * length <= self.tokens


def pack(lengths: Integers, limit: BatchLimit, order: Integers | None = None) -> Iterator[Integers]:
    """Cut a sequence of examples into batches. An example that is over the limit is alone in one.

    Args:
        lengths: [examples, 2], for source and target. Without a decoder, a target's is 0.
        limit: The most that a batch holds.
        order: The examples' numbers, in the order to take them. By default, shortest first.

    Yields:
        The numbers of each batch's examples.
    """
    if order is None:
        order = lengths.sum(1).argsort(kind="stable")
    start = 0
    longest_source = longest_target = 0
    for end, (source, target) in enumerate(lengths[order].tolist()):
        longest_source = max(longest_source, source)
        longest_target = max(longest_target, target)
        if end > start and not limit.holds(end - start + 1, longest_source + longest_target):
            yield order[start:end]
            start = end
            longest_source = source
            longest_target = target
    if len(order):
        yield order[start:]


def epoch(lengths: Integers, limit: BatchLimit, random: Generator) -> list[Integers]:
    """Shuffled batches that hold every example once. The arguments are as in `pack`.

    Examples are sorted by source length within bands of target length, so both need little padding.
    """
    log_target = numpy.log(lengths[:, 1].clip(1))
    band = numpy.floor(log_target * _BANDS_PER_LOG_LENGTH + random.random()).astype(int)
    source = lengths[:, 0] + random.random(len(lengths))  # the noise breaks ties
    # Every other band runs backwards, so that a batch which spans two has sources of like length.
    order = numpy.lexsort((numpy.where(band % 2, -source, source), band))
    batches = list(pack(lengths, limit, order))
    return [batches[number] for number in random.permutation(len(batches))]


def epochs(lengths: Integers, limit: BatchLimit, seed: int) -> Iterator[Integers]:
    """Yield the batches of one `epoch` after another, without end."""
    for number in count():
        yield from epoch(lengths, limit, default_rng([seed, number]))
