"""Intermediate-task training (Prasad et al. 2021, section 2).

Code-mixed labels are scarce, and monolingual ones are not. So before fine-tuning, an encoder
learns a task in English and in the romanized matrix language. The loss is the task's usual
`head_loss`, and the method lies in how the batches are made up:

    L = -mean log p(label | x)

**Bilingual training** has as many English examples as matrix ones in every batch
(`bilingual_batches`).

**Multi-task training** gives the encoder a head for each task, and draws each batch from one
task m. With e_m examples, a cap K and a temperature T, its chance is (`task_shares`):

    r_m = min(e_m, K)^(1/T) / sum_n min(e_n, K)^(1/T)

That is the examples-proportional mixing of Raffel et al. 2020. `mlm.py` has the paper's
code-switched masking, which may be one of the tasks. `data/intermediate.py` reads the two sides.

`stages/intermediate/module.py` trains on one task, and `stages/multitask/module.py` on several.
"""

from collections.abc import Iterator

import numpy
from numpy.random import default_rng

from comix_pl.data.batching import BatchLimit, Integers, epoch


def bilingual_batches(
    lengths: Integers, first: int, limit: BatchLimit, seed: int
) -> Iterator[Integers]:
    """Yield batches without end, each with as many English examples as matrix ones.

    The smaller side comes round more often. Examples are paired by their rank in length.

    Args:
        lengths: [examples, 2], of each source and target. The English examples come first.
        first: How many English examples there are.
        limit: The most that a batch holds, of both sides together.
        seed: For the order of the examples.

    Yields:
        [batch], the numbers of a batch's examples.
    """
    random = default_rng(seed)
    limit_per_side = BatchLimit(tokens=limit.tokens / 2, examples=(limit.examples + 1) / 2)
    sides = [numpy.arange(first), numpy.arange(first, len(lengths))]
    pair_count = max(map(len, sides))
    while True:
        sorted_sides = []
        for side in sides:
            numbers = numpy.resize(random.permutation(side), pair_count)  # repeats a short side
            sorted_sides.append(numbers[lengths[numbers, 0].argsort(kind="stable")])
        pairs = numpy.stack(sorted_sides, axis=1)  # [pairs, 2 sides]
        pair_lengths = lengths[pairs].max(1)  # [pairs, 2], the longer source and the longer target
        for rows in epoch(pair_lengths, limit_per_side, random):
            yield pairs[rows].ravel()


def task_shares(sizes: dict[str, int], cap: int | None, temperature: float) -> dict[str, float]:
    """Examples-proportional mixing: r_m, each task's share of the batches.

    Args:
        sizes: e_m, how many examples each task has.
        cap: K, the most examples that a task counts for. None sets no cap.
        temperature: T. Above 1, it evens the shares out.
    """
    weights = {task: min(size, cap or size) ** (1 / temperature) for task, size in sizes.items()}
    total = sum(weights.values())
    return {task: weight / total for task, weight in weights.items()}
