"""Scores for classification, and the counts of matches that other metrics get their F1 from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple, Self

from comix_pl.metrics.base import Score, check_aligned

MOST_TABULATED = 100  # labels in a full confusion table, which grows with their square


class Matches(NamedTuple):
    """How many items are right, predicted and gold. Scores run to 100, and are 0 if undefined."""

    right: int
    predicted: int
    gold: int

    @classmethod
    def between(cls, predicted: Iterable[Hashable], gold: Iterable[Hashable]) -> Self:
        """Match in any order, using each item once."""
        predicted_counts = Counter(predicted)
        gold_counts = Counter(gold)
        right = (predicted_counts & gold_counts).total()
        return cls(right, predicted_counts.total(), gold_counts.total())

    @property
    def precision(self) -> float:
        return 100 * self.right / self.predicted if self.right else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.right / self.gold if self.right else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.predicted + self.gold) if self.right else 0.0


def label_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, Score]:
    """Score a classifier that gives each example a single label. `match_scores` has the names."""
    check_aligned(predictions=predicted, labels=gold)
    by_label = label_set_matches([[label] for label in predicted], [[label] for label in gold])
    return match_scores(list(by_label.values()))


def label_set_scores(
    predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]
) -> dict[str, Score]:
    """Score a classifier that gives each example any number of labels.

    An example counts for accuracy only if its whole set is right.
    """
    matches = list(label_set_matches(predicted, gold).values())
    accuracy = 100 * fmean(
        set(labels) == set(gold_labels) for labels, gold_labels in zip(predicted, gold, strict=True)
    )
    signature = f"accuracy|whole sets|labels:{len(matches)}"
    return match_scores(matches) | {"accuracy": Score(accuracy, signature)}


def label_set_matches(
    predicted: Sequence[Collection[str]], gold: Sequence[Collection[str]]
) -> dict[str, Matches]:
    """Count each label's matches, over examples that have any number of labels."""
    check_aligned(predictions=predicted, labels=gold)
    right_counts = Counter(
        label
        for gold_labels, predicted_labels in zip(gold, predicted, strict=True)
        for label in gold_labels
        if label in predicted_labels
    )
    predicted_counts = Counter(chain(*predicted))
    gold_counts = Counter(chain(*gold))
    return {
        label: Matches(right_counts[label], predicted_counts[label], gold_counts[label])
        for label in sorted(predicted_counts | gold_counts)
    }


def match_scores(labels: Sequence[Matches]) -> dict[str, Score]:
    """A classifier's scores, from the matches of each of its labels.

    Returns:
        `accuracy`, `f1_weighted`, `f1_micro` and `f1_macro`; and `precision` and `recall`, which
        are weighted by support, the number of a label's gold examples.
    """
    labels = labels or [Matches(0, 0, 0)]
    total = Matches(*map(sum, zip(*labels, strict=True)))
    support = [label.gold for label in labels] if total.gold else None
    f1s = [label.f1 for label in labels]
    precisions = [label.precision for label in labels]
    scores = {
        "accuracy": (total.recall, "accuracy"),
        "f1_weighted": (fmean(f1s, support), "f1|mean:weighted"),
        "f1_micro": (total.f1, "f1|mean:micro"),
        "f1_macro": (fmean(f1s), "f1|mean:macro"),
        "precision": (fmean(precisions, support), "precision|mean:weighted"),
        "recall": (total.recall, "recall|mean:weighted"),  # the weights cancel the denominators
    }
    return {
        name: Score(value, f"{method}|labels:{len(labels)}")
        for name, (value, method) in scores.items()
    }


def confusion(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, dict[str, int]]:
    """Count the examples by gold label, and then by predicted label.

    With more than `MOST_TABULATED` labels, the zeros are left out.
    """
    check_aligned(predictions=predicted, labels=gold)
    labels = sorted({*predicted, *gold})
    zeros = dict.fromkeys(labels, 0) if len(labels) <= MOST_TABULATED else {}
    table = {label: dict(zeros) for label in labels}
    for (row, column), count in Counter(zip(gold, predicted, strict=True)).items():
        table[row][column] = count
    return table


def longest_common_subsequence(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """The length of the longest subsequence that both sequences have.

    A whole row of the usual dynamic-programming table is held as the bits of an integer
    (Hyyrö 2004).
    """
    places: defaultdict[Hashable, int] = defaultdict(int)
    for place, item in enumerate(second):
        places[item] |= 1 << place
    row = full = (1 << len(second)) - 1  # a 0 bit is where the length steps up
    for item in first:
        matched = row & places[item]
        row = ((row + matched) | (row - matched)) & full
    return len(second) - row.bit_count()
