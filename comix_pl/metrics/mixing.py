"""The Code-Mixing Index (Das and Gambäck 2014)."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score


def cmi(sentences: Iterable[Iterable[str | None]]) -> Score:
    """The Code-Mixing Index: the share of a sentence's words that are not in its main language.

    Args:
        sentences: For each sentence, each word's language, or None for a word that has none.
            Such words are not counted.

    Returns:
        The mean over all sentences, from 0 to 100. A sentence that mixes nothing counts as 0.

    Example:
        >>> cmi([["hi", "en", "hi", "hi", None], ["en", "en"]])
        12.5
    """
    shares = []
    for languages in sentences:
        if isinstance(languages, str):
            raise ComixError("pass a list of languages for each sentence, not one string")
        shares.append(mixed_share(languages))
    if not shares:
        raise ComixError("there is nothing to score")
    return Score(100 * fmean(shares), "cmi|mean:all-sentences")


def mixed_share(languages: Iterable[str | None]) -> float:
    """The index of a single sentence, from 0 to 1."""
    counts = Counter(filter(None, languages))
    return 1 - max(counts.values()) / counts.total() if counts else 0.0
