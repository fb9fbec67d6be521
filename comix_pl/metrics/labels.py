"""Scores for classification, with one label per example."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.matches import Matches


def confusion(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, dict[str, int]]:
    """Counts by gold label, then by predicted label, for every label on either side."""
    check_aligned(predictions=predicted, labels=gold)
    labels = sorted({*predicted, *gold})
    counts = Counter(zip(gold, predicted, strict=True))
    return {row: {column: counts[row, column] for column in labels} for row in labels}


def label_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, Score]:
    return confusion_scores(confusion(predicted, gold))


def confusion_scores(table: dict[str, dict[str, int]]) -> dict[str, Score]:
    """Accuracy, three averages of F1, and precision and recall weighted by support."""
    labels = [
        Matches(row[label], sum(other[label] for other in table.values()), sum(row.values()))
        for label, row in table.items()
    ]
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
