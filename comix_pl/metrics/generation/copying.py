"""The share of the sources' numbers, links and other literals that reach the outputs."""

from collections.abc import Sequence

from comix_pl.metrics.base import Score, check_aligned
from comix_pl.text.literals import literals, lost


def copy_counts(source: str, output: str) -> tuple[int, int]:
    """How many are copied, and of how many."""
    total = len(literals(source))
    return total - len(lost(source, output)), total


def copied_share(counts: Sequence[int]) -> float:
    """A resample of the examples may have no literal, and then loses none."""
    return 100 * counts[0] / counts[1] if counts[1] else 100.0


def copy_scores(outputs: Sequence[str], sources: Sequence[str]) -> dict[str, Score]:
    """`copied`, unless there is nothing to copy."""
    check_aligned(outputs=outputs, sources=sources)
    counts = list(map(sum, zip(*map(copy_counts, sources, outputs), strict=True)))
    if not counts[1]:
        return {}
    return {"copied": Score(copied_share(counts), f"copied|literals:{counts[1]}")}
