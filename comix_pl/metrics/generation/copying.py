"""The share of the sources' numbers, ids, links, handles and emoji that reach the outputs."""

from collections.abc import Sequence

from comix_pl.metrics.base import Score, check_aligned
from comix_pl.text.literals import literals, lost


def copy_counts(source: str, output: str) -> tuple[int, int]:
    """How many are copied, and of how many."""
    total = len(literals(source))
    return total - len(lost(source, output)), total


def copied_share(counts: Sequence[int]) -> float:
    return 100 * counts[0] / counts[1] if counts[1] else 100.0


def copied(outputs: Sequence[str], sources: Sequence[str]) -> Score:
    check_aligned(outputs=outputs, sources=sources)
    counts = list(map(sum, zip(*map(copy_counts, sources, outputs), strict=True)))
    return Score(copied_share(counts), f"copied|literals:{counts[1]}")
