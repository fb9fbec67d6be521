"""Intermediate-task training (Prasad et al. 2021, section 2).

Code-mixed labels are scarce, and monolingual ones are not. So before fine-tuning, an encoder
learns a task in English and in the romanized matrix language. The loss is the task's own,
`head_loss`. The method lies in how the batches are made up.

**Bilingual training** has as many English examples as matrix ones in every batch (`halves`).

**Multi-task training** gives the encoder a head for each task, and draws each batch from one
task m. With e_m examples, a cap K and a temperature T, its chance is (`proportional`):

    r_m = min(e_m, K)^(1/T) / sum_n min(e_n, K)^(1/T)

That is the examples-proportional mixing of Raffel et al. 2020. `mlm.py` has the paper's
code-switched masking, which may be one of the tasks. `data/intermediate.py` reads the two sides.
"""

from collections.abc import Iterator

import numpy
from numpy.random import default_rng

from comix_pl.data.batching import BatchLimit, Integers, epoch


def halves(lengths: Integers, first: int, limit: BatchLimit, seed: int) -> Iterator[Integers]:
    """Batches without end, each with as many of the `first` examples as of the others.

    The smaller side comes round more often. Examples are paired by their rank in length.
    """
    random = default_rng(seed)
    half = BatchLimit(limit.tokens / 2, (limit.examples + 1) / 2)
    sides = [numpy.arange(first), numpy.arange(first, len(lengths))]
    size = max(map(len, sides))
    while True:
        drawn = (numpy.resize(random.permutation(side), size) for side in sides)
        pairs = numpy.stack([side[lengths[side, 0].argsort(kind="stable")] for side in drawn], 1)
        yield from (pairs[rows].ravel() for rows in epoch(lengths[pairs].max(1), half, random))


def proportional(sizes: dict[str, int], cap: int | None, temperature: float) -> dict[str, float]:
    """Examples-proportional mixing (Raffel et al. 2020): each task's share of the batches."""
    weights = {task: min(size, cap or size) ** (1 / temperature) for task, size in sizes.items()}
    return {task: weight / sum(weights.values()) for task, weight in weights.items()}
