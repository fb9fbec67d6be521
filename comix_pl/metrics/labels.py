"""Precision, recall and F1, from counts.

Scores for classification.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple, Self

from comix_pl.metrics.base import Score, check_aligned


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


MOST_TABULATED = 100  # labels; the table grows with their square


def confusion(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, dict[str, int]]:
    """Counts by gold label, then by predicted label. Past `MOST_TABULATED`, zeros are left out."""
    check_aligned(predictions=predicted, labels=gold)
    labels = sorted({*predicted, *gold})
    zeros = dict.fromkeys(labels, 0) if len(labels) <= MOST_TABULATED else {}
    table = {label: dict(zeros) for label in labels}
    for (row, column), count in Counter(zip(gold, predicted, strict=True)).items():
        table[row][column] = count
    return table


def label_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, Score]:
    check_aligned(predictions=predicted, labels=gold)
    each = label_set_matches([[n] for n in predicted], [[n] for n in gold])
    return match_scores(list(each.values()))


def label_set_matches(
    predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]
) -> dict[str, Matches]:
    """By label, where an example has any number of them."""
    check_aligned(predictions=predicted, labels=gold)
    right = Counter(
        n for own, found in zip(gold, predicted, strict=True) for n in own if n in found
    )
    found, wanted = Counter(chain(*predicted)), Counter(chain(*gold))
    return {n: Matches(right[n], found[n], wanted[n]) for n in sorted(found | wanted)}


def label_set_scores(
    predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]
) -> dict[str, Score]:
    """As `label_scores`. An example counts for accuracy only if its whole set is right."""
    labels = list(label_set_matches(predicted, gold).values())
    exact = 100 * fmean(set(a) == set(b) for a, b in zip(predicted, gold, strict=True))
    return match_scores(labels) | {
        "accuracy": Score(exact, f"accuracy|whole sets|labels:{len(labels)}")
    }


def match_scores(labels: Sequence[Matches]) -> dict[str, Score]:
    """Accuracy, three averages of F1, and precision and recall weighted by support."""
    labels = labels or [Matches(0, 0, 0)]
    total = Matches(*map(sum, zip(*labels, strict=True)))
    support = [label.gold for label in labels] if total.gold else None
    scores = {
        "accuracy": (total.recall, "accuracy"),
        "f1_weighted": (fmean([label.f1 for label in labels], support), "f1|mean:weighted"),
        "f1_micro": (total.f1, "f1|mean:micro"),
        "f1_macro": (fmean(label.f1 for label in labels), "f1|mean:macro"),
        "precision": (
            fmean([label.precision for label in labels], support),
            "precision|mean:weighted",
        ),
        "recall": (total.recall, "recall|mean:weighted"),  # the weights cancel the denominators
    }
    return {
        name: Score(value, f"{method}|labels:{len(labels)}")
        for name, (value, method) in scores.items()
    }
