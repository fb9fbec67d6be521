"""Precision, recall and F1, from counts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self


class Matches(NamedTuple):
    """How many items are right, predicted and gold. Scores run to 100, and are 0 if undefined."""

    right: int
    predicted: int
    gold: int

    @classmethod
    def between(cls, predicted: Iterable[Hashable], gold: Iterable[Hashable]) -> Self:
        """Match in any order, using each item once."""
        found, wanted = Counter(predicted), Counter(gold)
        return cls((found & wanted).total(), found.total(), wanted.total())

    @property
    def precision(self) -> float:
        return 100 * self.right / self.predicted if self.right else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.right / self.gold if self.right else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.predicted + self.gold) if self.right else 0.0


def longest_common_subsequence(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """Its length. A whole row of the usual table is one integer (Hyyrö 2004)."""
    places: defaultdict[Hashable, int] = defaultdict(int)
    for place, item in enumerate(second):
        places[item] |= 1 << place
    row = full = (1 << len(second)) - 1  # a 0 bit is where the length steps up
    for item in first:
        matched = row & places[item]
        row = ((row + matched) | (row - matched)) & full
    return len(second) - row.bit_count()
