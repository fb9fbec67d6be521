"""Seeded bootstrap resamples, in which the examples of a group stay together.

How well a metric's sentence scores agree with people's ratings.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy
from numpy.typing import NDArray

from comix_pl.errors import ComixError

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


Table = NDArray[numpy.float64]


def correlations(
    scores: Mapping[str, Sequence[float]], ratings: Sequence[float], groups: Sequence[Hashable]
) -> dict[str, dict[str, float]]:
    """Pearson's and Spearman's coefficients by metric, best first, with 95% intervals.

    A metric that gives every sentence the same score gets 0.
    """
    if len(set(ratings)) < 2 or len(set(groups)) < 3:
        raise ComixError("a correlation needs three different inputs, and ratings that differ")
    table = numpy.array([ratings, *scores.values()], dtype=float)
    samples = [table, *(table.repeat(counts, axis=1) for counts in resamples(groups))]
    rows: dict[str, dict[str, float]] = {name: {} for name in scores}
    for kind, tables in {"pearson": samples, "spearman": map(_ranks, samples)}.items():
        found = numpy.array([_pearson(table) for table in tables])
        for row, (whole, *drawn) in zip(rows.values(), found.T.tolist(), strict=True):
            low, high = interval(drawn)
            row |= {kind: whole, f"{kind}_low": low, f"{kind}_high": high}
    return dict(sorted(rows.items(), key=lambda item: -item[1]["pearson"]))


def _pearson(table: Table) -> Table:
    """Of the first row with each of the others."""
    centred = table - table.mean(1, keepdims=True)
    unit = centred / numpy.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-6)
    return unit[1:] @ unit[0]


def _ranks(table: Table) -> Table:
    """Within each row. Equal values share their mean rank."""
    found = (numpy.unique(row, return_inverse=True, return_counts=True) for row in table)
    return numpy.array([(counts.cumsum() - counts / 2)[places] for _, places, counts in found])
