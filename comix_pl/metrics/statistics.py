"""Bootstrap intervals, and how well a metric's sentence scores agree with people's ratings.

The resamples are seeded, and the examples of a group are always drawn together.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy
from numpy.typing import NDArray

from comix_pl.errors import ComixError

RESAMPLES = 1000
Table = NDArray[numpy.float64]  # [1 + metrics, sentences]: the ratings, then each metric's scores


def resamples(groups: Sequence[Hashable]) -> Iterator[NDArray[numpy.int64]]:
    """Draw groups with replacement, `RESAMPLES` times over.

    Args:
        groups: The group of each example.

    Yields:
        [examples]: how many times a resample has each example.
    """
    numbers: dict[Hashable, int] = {}
    group_numbers = numpy.array([numbers.setdefault(group, len(numbers)) for group in groups])
    group_count = len(numbers)
    random = numpy.random.default_rng(0)
    for _ in range(RESAMPLES):
        drawn = random.integers(group_count, size=group_count)
        yield numpy.bincount(drawn, minlength=group_count)[group_numbers]


def interval(values: Iterable[float]) -> tuple[float, float]:
    """The lower and upper bound of the middle 95% of the values."""
    low, high = numpy.percentile(list(values), [2.5, 97.5]).tolist()
    return low, high


def correlations(
    scores: Mapping[str, Sequence[float]], ratings: Sequence[float], groups: Sequence[Hashable]
) -> dict[str, dict[str, float]]:
    """Correlate each metric with people's ratings.

    Args:
        scores: By metric, its score for each sentence.
        ratings: The rating of each sentence.
        groups: The group of each sentence, such as its source, for resampling.

    Returns:
        By metric, with the highest `pearson` first: `pearson` and `spearman`, and the ends of their
        95% intervals, as in `pearson_low` and `pearson_high`. A metric that gives every sentence
        the same score gets 0.
    """
    if len(set(ratings)) < 2 or len(set(groups)) < 3:
        raise ComixError("a correlation needs three different inputs, and ratings that differ")
    table = numpy.array([ratings, *scores.values()], dtype=float)
    samples = [table, *(table.repeat(times, axis=1) for times in resamples(groups))]
    rows: dict[str, dict[str, float]] = {name: {} for name in scores}
    for kind, tables in {"pearson": samples, "spearman": map(_ranks, samples)}.items():
        coefficients = numpy.array([_pearson(sample) for sample in tables])  # [samples, metrics]
        for row, (overall, *resampled) in zip(rows.values(), coefficients.T.tolist(), strict=True):
            low, high = interval(resampled)
            row |= {kind: overall, f"{kind}_low": low, f"{kind}_high": high}
    return dict(sorted(rows.items(), key=lambda item: -item[1]["pearson"]))


def _pearson(table: Table) -> NDArray[numpy.float64]:
    """[metrics]: the correlation of the first row with each of the others."""
    centred = table - table.mean(1, keepdims=True)
    unit = centred / numpy.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-6)
    return unit[1:] @ unit[0]


def _ranks(table: Table) -> Table:
    """Replace each value by its rank within its row. Equal values share their mean rank."""
    ranks = []
    for row in table:
        _, places, counts = numpy.unique(row, return_inverse=True, return_counts=True)
        ranks.append((counts.cumsum() - counts / 2)[places])
    return numpy.array(ranks)
