"""A score as counts for each example, so that a resample costs a sum and not a new scoring."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.typing import NDArray

from comix_pl.examples import MultiLabelled, Question, Tokens, Translation
from comix_pl.metrics.answers import answer_scores
from comix_pl.metrics.entities import entity_matches, marks_ends, tag_scores
from comix_pl.metrics.generation import copied_share, copy_counts, scorers, sentence_scores
from comix_pl.metrics.labels import Matches, match_scores
from comix_pl.text.labels import meaning

# A score, given how many times each example counts.
Tally = Callable[[NDArray[numpy.int64]], float]


def _summed(rows: Sequence[Sequence[float]], score: Callable[[list[int]], float]) -> Tally:
    table = numpy.array(rows)
    return lambda times: float(score((times @ table).tolist()))


def tally(metric: str, outputs: Sequence[Any], examples: Sequence[Any]) -> Tally:
    pairs = list(zip(outputs, examples, strict=True))
    match examples[0]:
        case Translation():
            if metric == "copied":
                return _summed([copy_counts(e.source, out) for out, e in pairs], copied_share)
            references = [example.target for example in examples]
            if scorer := scorers().get(metric):
                rows = scorer.statistics(outputs, references)
                return _summed(rows, scorer.from_counts)
            return _mean([row[metric] for row in sentence_scores(outputs, references)])
        case Question():
            each = (answer_scores([output], [[a.text for a in e.answers]]) for output, e in pairs)
            return _mean([scores[metric] for scores in each])
        case Tokens():
            if "over:words" in tag_scores(outputs, [e.tags for e in examples])[metric].signature:
                return _labels(metric, [(e.tags, output) for output, e in pairs])
            strict = marks_ends(tag for example in examples for tag in example.tags)
            matches = [entity_matches([output], [e.tags], strict) for output, e in pairs]
            name = metric.removesuffix("_entity")
            return _summed(matches, lambda sums: getattr(Matches(*sums), name))
        case MultiLabelled():
            sets = [(set(map(meaning, e.labels)), set(map(meaning, output))) for output, e in pairs]
            if metric == "accuracy":
                return _mean([100 * (gold == found) for gold, found in sets])
            names = set().union(*(gold | found for gold, found in sets))
            counts = [[(n in a & b, n in b, n in a) for n in names] for a, b in sets]
            table = numpy.array(counts).reshape(len(sets), -1)
            return lambda times: _score(metric, (times @ table).reshape(-1, 3).tolist())
    return _labels(metric, [([meaning(e.label)], [meaning(output)]) for output, e in pairs])


def _score(metric: str, counts: Sequence[Sequence[int]]) -> float:
    return match_scores([Matches(*row) for row in counts if any(row)])[metric]


def _mean(values: Sequence[float]) -> Tally:
    return _summed([[value, 1] for value in values], lambda sums: sums[0] / sums[1])


def _labels(metric: str, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> Tally:
    """From each example's right labels and its predicted ones."""
    labelled = [(n, *both) for n, pair in enumerate(pairs) for both in zip(*pair, strict=True)]
    numbers = {name: n for n, name in enumerate({name for row in labelled for name in row[1:]})}
    owner, gold, found = numpy.array([(n, numbers[a], numbers[b]) for n, a, b in labelled]).T

    def score(times: NDArray[numpy.int64]) -> float:
        weights = times[owner]
        sides = (gold, weights * (gold == found)), (found, weights), (gold, weights)
        counts = numpy.stack([numpy.bincount(n, w, len(numbers)) for n, w in sides], 1)
        return _score(metric, counts.tolist())

    return score
