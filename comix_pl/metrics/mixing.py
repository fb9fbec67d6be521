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
    if not (shares := list(map(mixed_share, sentences))):
        raise ComixError("there is nothing to score")
    return Score(100 * fmean(shares), "cmi|mean:all-sentences")


def mixed_share(languages: Iterable[str | None]) -> float:
    count = Counter(filter(None, languages))
    return 1 - max(count.values()) / count.total() if count else 0.0
