"""A score as counts for each example, so that a resample costs a sum and not a new scoring."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy
from numpy.typing import NDArray

from comix_pl.examples import Question, Tokens, Translation
from comix_pl.metrics.answers import answer_scores
from comix_pl.metrics.entities import entity_matches, tag_scores
from comix_pl.metrics.generation import sentence_scores
from comix_pl.metrics.labels import confusion_scores
from comix_pl.metrics.matches import Matches
from comix_pl.metrics.overlap import scorers
from comix_pl.text.labels import meaning


@dataclass(frozen=True)
class Tally:
    """`score` is given the sum of some `rows`."""

    rows: NDArray[Any]
    score: Callable[[Any], float]

    def __call__(self, times: NDArray[numpy.int64]) -> float:
        """The score when each example counts so many times."""
        return float(self.score((times @ self.rows).tolist()))


def score_names(task: str) -> list[str]:
    """Those that a task's runs may have."""
    names = {
        "translation": [*scorers(), "phosim"],
        "summarization": list(sentence_scores([""], [""])[0]),
        "qa": list(answer_scores([""], [[]])),
    }
    labels = list(confusion_scores({"": {"": 1}}))
    return names.get(task, ["f1_entity", *labels] if task == "ner" else labels)


def tally(metric: str, outputs: Sequence[Any], examples: Sequence[Any]) -> Tally:
    pairs = list(zip(outputs, examples, strict=True))
    match examples[0]:
        case Translation():
            references = [example.target for example in examples]
            if scorer := scorers().get(metric):
                rows = scorer.statistics(outputs, references)
                return Tally(numpy.array(rows), scorer.from_counts)
            return _mean([row[metric] for row in sentence_scores(outputs, references)])
        case Question():
            each = (answer_scores([output], [[a.text for a in e.answers]]) for output, e in pairs)
            return _mean([scores[metric] for scores in each])
        case Tokens():
            if "over:words" in tag_scores(outputs, [e.tags for e in examples])[metric].signature:
                return _labels(metric, [(e.tags, output) for output, e in pairs])
            matches = [entity_matches([output], [e.tags]) for output, e in pairs]
            name = metric.removesuffix("_entity")
            return Tally(numpy.array(matches), lambda sums: getattr(Matches(*sums), name))
    return _labels(metric, [([meaning(e.label)], [meaning(output)]) for output, e in pairs])


def _mean(values: Sequence[float]) -> Tally:
    return Tally(numpy.array([[value, 1] for value in values]), lambda sums: sums[0] / sums[1])


def _labels(metric: str, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> Tally:
    """Each example's right labels and predicted ones become counts in a confusion matrix."""
    labels = sorted({label for pair in pairs for side in pair for label in side})
    cells = list(product(labels, labels))
    counts = (Counter(zip(*pair, strict=True)) for pair in pairs)

    def score(sums: Sequence[int]) -> float:
        total = dict(zip(cells, sums, strict=True))
        seen = sorted({label for cell, count in total.items() if count for label in cell})
        return confusion_scores({a: {b: total[a, b] for b in seen} for a in seen})[metric]

    return Tally(numpy.array([[own[cell] for cell in cells] for own in counts]), score)
