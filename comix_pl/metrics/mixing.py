"""The Code-Mixing Index (Das and Gambäck 2014)."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score


def cmi(sentences: Iterable[Iterable[str | None]]) -> Score:
    """The mean share of a sentence's words that are not in its main language.

    Args:
        sentences: Each word's language, or None for a word that has none.
    """
    counts = [Counter(filter(None, languages)) for languages in sentences]
    if not counts:
        raise ComixError("there is nothing to score")
    shares = [1 - max(count.values()) / count.total() if count else 0 for count in counts]
    return Score(100 * fmean(shares), "cmi|mean:all-sentences")
