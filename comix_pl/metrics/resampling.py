"""Seeded bootstrap resamples, in which the examples of a group stay together."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy
from numpy.typing import NDArray

RESAMPLES = 1000


def resamples(groups: Sequence[Hashable]) -> Iterator[NDArray[numpy.int64]]:
    """How often each example is drawn, resample after resample."""
    numbers: dict[Hashable, int] = {}
    membership = numpy.array([numbers.setdefault(group, len(numbers)) for group in groups])
    random, count = numpy.random.default_rng(0), len(numbers)
    for _ in range(RESAMPLES):
        yield numpy.bincount(random.integers(count, size=count), minlength=count)[membership]


def interval(values: Iterable[float]) -> tuple[float, float]:
    """The middle 95%."""
    low, high = numpy.percentile(list(values), [2.5, 97.5]).tolist()
    return low, high
