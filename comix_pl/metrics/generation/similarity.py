"""PhoSim: how alike an output and its nearest reference sound, letter by letter."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from comix_pl.metrics.base import References, Score, reference_lists
from comix_pl.metrics.matches import Matches, longest_common_subsequence
from comix_pl.text.phonetics import phonetic

_ORDER = 4
_REPEAT = 0.9  # for each further use of a word that the reference does not have so often
_STUTTER = 0.5  # and for a word twice running
_SIGNATURE = (
    f"phosim|text:hinglish-1|norm:nfc|order:{_ORDER}|repeat:{_REPEAT}|stutter:{_STUTTER}|refs:best"
)


def phosim(hypotheses: Sequence[str], references: References) -> Score:
    """The mean of the sentences' PhoSim."""
    return Score(fmean(sentence_phosim(hypotheses, references)), _SIGNATURE)


def sentence_phosim(hypotheses: Sequence[str], references: References) -> list[Score]:
    lists = reference_lists(hypotheses, references)
    return [
        Score(max(_similarity(keys, _keys(text)) for text in texts), _SIGNATURE)
        for keys, texts in zip(map(_keys, hypotheses), lists, strict=True)
    ]


def _keys(text: str) -> list[str]:
    return phonetic(text, "hinglish-1").split()


def _similarity(hypothesis: list[str], reference: list[str]) -> float:
    """Without spaces, since people write both "kar ke" and "karke"."""
    first, second = "".join(hypothesis), "".join(reference)
    pieces = Matches.between(_grams(first), _grams(second))
    order = Matches(longest_common_subsequence(first, second), len(first), len(second))
    repeats = (Counter(hypothesis) - (Counter(reference) | Counter(set(hypothesis)))).total()
    stutters = max(_stutters(hypothesis) - _stutters(reference), 0)
    return (pieces.f1 + order.f1) / 2 * _REPEAT**repeats * _STUTTER**stutters


def _grams(letters: str) -> list[str]:
    """A text that is too short for one counts as one."""
    return [letters[n : n + _ORDER] for n in range(len(letters) - _ORDER + 1)] or letters.split()


def _stutters(keys: list[str]) -> int:
    return sum(first == second for first, second in pairwise(keys))
