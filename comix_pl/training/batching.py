"""Batches of similar lengths, filled to a token budget."""

from collections.abc import Iterator
from itertools import count

import numpy
from numpy.typing import NDArray

Integers = NDArray[numpy.int64]


def pack(lengths: Integers, batch_tokens: int, order: Integers | None = None) -> Iterator[Integers]:
    """Cut `order` (by default, shortest first) into batches of at most `batch_tokens` tokens.

    `lengths` is [examples, 2], for source and target. Padding counts, so the budget bounds memory.
    """
    order = lengths.sum(1).argsort(kind="stable") if order is None else order
    start = sources = targets = 0
    for end, (source, target) in enumerate(lengths[order].tolist()):
        sources, targets = max(sources, source), max(targets, target)
        if end > start and (end - start + 1) * (sources + targets) > batch_tokens:
            yield order[start:end]
            start, sources, targets = end, source, target
    if len(order):
        yield order[start:]


def epoch(lengths: Integers, batch_tokens: int, random: numpy.random.Generator) -> list[Integers]:
    """Every example once. Sorting by source within bands of target length pads both little."""
    band = numpy.floor(numpy.log(lengths[:, 1]) * 6 + random.random()).astype(int)
    source = lengths[:, 0] + random.random(len(lengths))
    order = numpy.lexsort((numpy.where(band % 2, -source, source), band))
    batches = list(pack(lengths, batch_tokens, order))
    return [batches[number] for number in random.permutation(len(batches))]


def schedule(
    lengths: Integers, tokens: int, batch_tokens: int, seed: int, multiple_of: int = 1
) -> list[Integers]:
    """All the batches of a run: enough for `tokens` real tokens, rounded up to a multiple."""
    batches: list[Integers] = []
    epochs = (epoch(lengths, batch_tokens, numpy.random.default_rng([seed, n])) for n in count())
    stream = (batch for batches_of_epoch in epochs for batch in batches_of_epoch)
    while tokens > 0 or len(batches) % multiple_of:
        batches.append(next(stream))
        tokens -= int(lengths[batches[-1]].sum())
    return batches
