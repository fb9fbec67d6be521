"""Choose which rows to label next: those that stand for the most of the model's doubt.

A row covers another as far as the two are alike. Each next row is the one that covers the most
doubt that is not covered yet. So it is unsure, typical of others, and unlike those before it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy
from sklearn.cluster import AgglomerativeClustering

from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.review.findings import Finding, Texts, repeat_key, suggestion_of, vectors

_MOST_COMPARED = 5000  # the most unsure texts; the rest follow in the order of their doubt
_MOST_CHOSEN = 1000
_SHARPNESS = 2  # likeness is raised to this power, so that sharing common words covers little
_GROUP_LIKENESS = 0.2  # the least, on average, among off-topic texts that form a group
_SMALLEST_GROUP = 4
_GROUPS_FIRST = 5  # so many groups lead the file,
_SHOWN_OF_A_GROUP = 4  # each with so many rows


def choose_rows(
    texts: Texts, outcomes: Sequence[Outcome], off_topic_level: float | None
) -> list[Finding]:
    """A finding for one row of each group of repeats, the most useful to label first.

    Args:
        texts: Each row's fields.
        outcomes: The model's answer for each.
        off_topic_level: The top logit below which a text fits no label, if the model has one.
    """
    by_key = defaultdict(list)
    for row, text in enumerate(texts):
        by_key[repeat_key(text)].append(row)
    times = {rows[0]: len(rows) for rows in by_key.values()}
    if not times:
        return []
    doubts = {row: _doubt(outcomes[row]) for row in times}
    by_doubt = sorted(times, key=lambda row: -doubts[row])
    compared = by_doubt[:_MOST_COMPARED]
    table = vectors([texts[row] for row in compared])
    likeness = (table @ table.T).toarray()

    weights = numpy.array([doubts[row] * (1 + numpy.log(times[row])) for row in compared], "f")
    chosen = [compared[place] for place in _covering(likeness**_SHARPNESS, weights)]

    def is_off_topic(row: int) -> bool:
        top_logit = outcomes[row].top_logit
        return off_topic_level is not None and top_logit is not None and top_logit < off_topic_level

    off_topic = [place for place, row in enumerate(compared) if is_off_topic(row)]
    groups = [[compared[place] for place in group] for group in _groups(likeness, off_topic)]
    leading = [row for group in groups[:_GROUPS_FIRST] for row in group[:_SHOWN_OF_A_GROUP]]
    group_of = {row: number for number, group in enumerate(groups) for row in group}

    def reason(row: int) -> str:
        confidence = outcomes[row].confidence
        if confidence is None:
            return "it has no text"
        repeats = f"; it occurs {times[row]} times" if times[row] > 1 else ""
        if row in group_of:
            number = group_of[row]
            size = len(groups[number])
            return f"may be a new label: off-topic group {number + 1}, of {size} texts{repeats}"
        off = "off topic; " if is_off_topic(row) else ""
        return f"{off}the model is {confidence:.0%} sure{repeats}"

    order = dict.fromkeys([*leading, *chosen, *by_doubt])
    return [Finding(row, suggestion_of(outcomes[row]), reason(row)) for row in order]


def _doubt(outcome: Outcome) -> float:
    """From 0 to 1: how near the runner-up is, or for a set of labels, how unsure the model is."""
    if outcome.confidence is None or outcome.probabilities is None:
        return 0.0
    if isinstance(outcome.prediction, list):
        return 1 - outcome.confidence
    second, first = numpy.sort(outcome.probabilities)[-2:]
    return float(1 - (first - second))


def _covering(likeness: Floats, weights: Floats) -> list[int]:
    """Greedy facility location. `likeness` is [texts, texts], and `weights` is [texts]."""
    covered = numpy.zeros_like(weights)
    gains = weights @ likeness
    chosen: list[int] = []
    for _ in range(min(len(weights), _MOST_CHOSEN)):
        best = int(gains.argmax())
        chosen.append(best)
        nearer = numpy.flatnonzero(likeness[best] > covered)
        now, before = likeness[best, nearer, None], covered[nearer, None]
        gains -= weights[nearer] @ (likeness[nearer].clip(before, now) - before)
        gains[best] = -numpy.inf
        covered[nearer] = now[:, 0]
    return chosen


def _groups(likeness: Floats, places: Sequence[int]) -> list[list[int]]:
    """The groups of like texts among these, the largest first, and in each its most typical."""
    if len(places) < _SMALLEST_GROUP:
        return []
    among = likeness[numpy.ix_(places, places)]
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _GROUP_LIKENESS
    )
    numbers = clustering.fit_predict((1 - among).clip(min=0))
    groups = []
    for number in numpy.flatnonzero(numpy.bincount(numbers) >= _SMALLEST_GROUP):
        members = numpy.flatnonzero(numbers == number)
        typicality = among[numpy.ix_(members, members)].sum(1)
        groups.append([places[member] for member in members[(-typicality).argsort()]])
    return sorted(groups, key=len, reverse=True)
