"""Scores for classification, with one label per example."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.matches import Matches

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
    right = Counter(label for label, found in zip(gold, predicted, strict=True) if label == found)
    found, wanted = Counter(predicted), Counter(gold)
    return match_scores([Matches(right[n], found[n], wanted[n]) for n in sorted(found | wanted)])


def match_scores(labels: Sequence[Matches]) -> dict[str, Score]:
    """Accuracy, three averages of F1, and precision and recall weighted by support."""
    support = [label.gold for label in labels]
    accuracy = 100 * sum(label.right for label in labels) / sum(support)
    scores = {
        "accuracy": (accuracy, "accuracy"),
        "f1_weighted": (fmean([label.f1 for label in labels], support), "f1|mean:weighted"),
        "f1_micro": (accuracy, "f1|mean:micro"),  # equal when each example has one label
        "f1_macro": (fmean(label.f1 for label in labels), "f1|mean:macro"),
        "precision": (
            fmean([label.precision for label in labels], support),
            "precision|mean:weighted",
        ),
        "recall": (accuracy, "recall|mean:weighted"),  # the weights cancel the denominators
    }
    return {
        name: Score(value, f"{method}|labels:{len(labels)}")
        for name, (value, method) in scores.items()
    }
