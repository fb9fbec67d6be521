"""Scores for classification."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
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
