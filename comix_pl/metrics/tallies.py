"""Keep a score as counts for each example, so that scoring a resample costs only a sum."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy
from numpy.typing import NDArray

from comix_pl.examples import MultiLabelled, Question, Tokens, Translation
from comix_pl.metrics.answers import answer_scores
from comix_pl.metrics.entities import entity_matches, marks_ends, tag_scores
from comix_pl.metrics.generation import scorers, sentence_scores
from comix_pl.metrics.labels import Matches, match_scores
from comix_pl.metrics.meaning import UNITS, meaning_counts, share
from comix_pl.text.labels import meaning
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import Pair

# Computes a score from [examples]: how many times each example counts.
Tally = Callable[[NDArray[numpy.int64]], float]


def tally(metric: str, outputs: Sequence[Any], examples: Sequence[Any], pair: Pair) -> Tally:
    """Prepare to score many resamples of a model's outputs.

    Args:
        metric: The name of a score that the examples' task has.
        outputs: For each example, a text, a label, or a list of labels or tags, as its task gives.
        examples: Test examples, all of the same kind.
        pair: Their languages.

    Returns:
        A function from each of `statistics.resamples` to its score.
    """
    pairs = list(zip(outputs, examples, strict=True))
    match examples[0]:
        case Translation() if metric in UNITS:
            checks = Meaning(pair)
            rows = [meaning_counts(example.source, output, checks) for output, example in pairs]
            return _sum_tally([row[metric] for row in rows], share)
        case Translation():
            return _translation_tally(metric, outputs, examples)
        case Question():
            return _answer_tally(metric, outputs, examples)
        case Tokens():
            return _tag_tally(metric, outputs, examples)
        case MultiLabelled():
            return _label_set_tally(metric, outputs, examples)
    predicted = [[meaning(output)] for output, _ in pairs]
    gold = [[meaning(example.label)] for _, example in pairs]
    return _label_tally(metric, predicted, gold)


def _translation_tally(
    metric: str, outputs: Sequence[str], examples: Sequence[Translation]
) -> Tally:
    references = [example.target for example in examples]
    if scorer := scorers().get(metric):
        return _sum_tally(scorer.statistics(outputs, references), scorer.from_counts)
    return _mean_tally([scores[metric] for scores in sentence_scores(outputs, references)])


def _answer_tally(metric: str, outputs: Sequence[str], examples: Sequence[Question]) -> Tally:
    values = []
    for output, example in zip(outputs, examples, strict=True):
        answers = [answer.text for answer in example.answers]
        values.append(answer_scores([output], [answers])[metric])
    return _mean_tally(values)


def _tag_tally(metric: str, outputs: Sequence[Sequence[str]], examples: Sequence[Tokens]) -> Tally:
    gold = [example.tags for example in examples]
    if "over:words" in tag_scores(outputs, gold)[metric].signature:
        return _label_tally(metric, outputs, gold)
    strict = marks_ends(tag for tags in gold for tag in tags)
    matches = [
        entity_matches([tags], [gold_tags], strict)
        for tags, gold_tags in zip(outputs, gold, strict=True)
    ]
    measure = metric.removesuffix("_entity")
    return _sum_tally(matches, lambda sums: getattr(Matches(*sums), measure))


def _label_set_tally(
    metric: str, outputs: Sequence[Sequence[str]], examples: Sequence[MultiLabelled]
) -> Tally:
    label_sets = [
        (set(map(meaning, example.labels)), set(map(meaning, output)))
        for output, example in zip(outputs, examples, strict=True)
    ]
    if metric == "accuracy":
        return _mean_tally([100 if gold == predicted else 0 for gold, predicted in label_sets])
    labels = set().union(*(gold | predicted for gold, predicted in label_sets))
    counts = [  # [examples, labels, 3], with the fields of `Matches` last
        [(label in gold & predicted, label in predicted, label in gold) for label in labels]
        for gold, predicted in label_sets
    ]
    table = numpy.array(counts).reshape(len(label_sets), -1)
    return lambda times: _label_score(metric, (times @ table).reshape(-1, 3).tolist())


def _label_tally(
    metric: str, predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]
) -> Tally:
    """Tally single-label decisions. A classifier makes one for an example, a tagger several."""
    label_ids: dict[str, int] = {}
    decisions = []
    for index, (gold_labels, predicted_labels) in enumerate(zip(gold, predicted, strict=True)):
        for gold_label, predicted_label in zip(gold_labels, predicted_labels, strict=True):
            gold_id = label_ids.setdefault(gold_label, len(label_ids))
            predicted_id = label_ids.setdefault(predicted_label, len(label_ids))
            decisions.append((index, gold_id, predicted_id))
    example_indices, gold_ids, predicted_ids = numpy.array(decisions).T  # each is [decisions]

    def score(times: NDArray[numpy.int64]) -> float:
        weights = times[example_indices]
        count_by_label = partial(numpy.bincount, minlength=len(label_ids))
        columns = [  # the fields of `Matches`
            count_by_label(gold_ids, weights * (gold_ids == predicted_ids)),
            count_by_label(predicted_ids, weights),
            count_by_label(gold_ids, weights),
        ]
        return _label_score(metric, numpy.stack(columns, axis=1).tolist())

    return score


def _label_score(metric: str, counts: Sequence[Sequence[int]]) -> float:
    """A score from each label's `Matches`, without the labels that the resample lacks."""
    return match_scores([Matches(*row) for row in counts if any(row)])[metric]


def _sum_tally(rows: Sequence[Sequence[float]], score: Callable[[list[int]], float]) -> Tally:
    """Tally a `score` that is computed from the sum of the examples' rows of counts."""
    table = numpy.array(rows)
    return lambda times: float(score((times @ table).tolist()))


def _mean_tally(values: Sequence[float]) -> Tally:
    """Tally a score that is the mean of the examples' values."""
    return _sum_tally([[value, 1] for value in values], lambda sums: sums[0] / sums[1])
