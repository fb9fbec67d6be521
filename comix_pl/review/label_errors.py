"""Find the labels that are likely wrong.

A model has learned its training rows by heart, wrong labels too. So each row is judged by a linear
model that is fitted on the other folds. A wrong label also misleads the judges of other rows, so
that is done twice, and the second time the doubtful rows teach nothing. A row is more doubtful
still if it is nearer to rows with other labels than to those with its own.
"""

from collections import Counter
from collections.abc import Sequence

import numpy
from numpy.typing import NDArray

from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.review.findings import Finding, Texts, repeat_key, suggestion_of, vectors
from comix_pl.text.labels import LABEL_SEPARATOR
from comix_pl.training.linear import fit_classifiers

Flags = NDArray[numpy.bool_]

_ROWS_PER_LABEL = 4  # on average
_FOLDS = 10
_FOLDS_OF_MANY = 3
_MANY_ROWS = 3000
_COST = 0.5  # the machines' C
_CLEAR_DOUBT = 2.0  # in logits; a row with more is left out of the second fit
_NEAR = 0.9  # the likeness of near-duplicates
_NEIGHBOURS = 2  # with a row's own label, and as many with others
_NEIGHBOUR_WEIGHT = 8.0  # in logits, of the difference in their mean likeness
_ROWS_AT_ONCE = 500  # whose likeness to all rows is in memory
_QUOTED = 60  # characters of another row's text


def can_judge_each_other(targets: Sequence[Sequence[str]]) -> bool:
    """Whether rows with these labels are enough for `check_labels`."""
    labels = {label for target in targets for label in target}
    return len(labels) > 1 and len(targets) >= _ROWS_PER_LABEL * len(labels)


def check_by_model(outcomes: Sequence[Outcome], targets: Sequence[Sequence[str]]) -> list[Finding]:
    """A finding for each row, by the model's own answers. Those that it is surest of come first."""
    findings = []
    for row in sorted(range(len(targets)), key=lambda row: -(outcomes[row].confidence or 0)):
        suggestion = suggestion_of(outcomes[row])
        agrees = sorted(suggestion) == list(targets[row])
        findings.append(Finding(row, suggestion, "" if agrees else "the model gives another label"))
    return findings


def check_labels(
    texts: Texts, targets: Sequence[Sequence[str]], as_typed: Sequence[str]
) -> list[Finding]:
    """A finding for each row, the most doubtful first. A row in no doubt has no reason.

    Args:
        texts: Each row's fields.
        targets: Each row's labels, sorted.
        as_typed: Each row's text, to quote.
    """
    counts = Counter(label for target in targets for label in target)
    labels = sorted(counts)
    is_given = numpy.array([[label in target for label in labels] for target in targets])
    is_multi_label = bool((is_given.sum(1) != 1).any())

    first = _out_of_fold_logits(texts, targets, labels, teaches=numpy.ones(len(texts), bool))
    teaches = _doubts(first, is_given, is_multi_label) < _CLEAR_DOUBT
    logits = (first + _out_of_fold_logits(texts, targets, labels, teaches)) / 2
    is_suggested = logits > 0 if is_multi_label else logits == logits.max(1, keepdims=True)

    pulls, conflicts = _neighbours(texts, targets)
    doubts = _doubts(logits, is_given, is_multi_label) + _NEIGHBOUR_WEIGHT * pulls
    findings = []
    for row in (-doubts).argsort(kind="stable").tolist():
        suggestion = [labels[column] for column in numpy.flatnonzero(is_suggested[row])]
        suggestion = suggestion if is_multi_label else suggestion[:1]
        reasons = []
        if row in conflicts:
            other = conflicts[row]
            label = LABEL_SEPARATOR.join(targets[other])
            reasons.append(f'nearly the same as "{as_typed[other][:_QUOTED]}", labelled {label}')
        if rare := [label for label in targets[row] if counts[label] == 1]:
            reasons.append(f"no other row has the label {rare[0]}")
        elif suggestion != list(targets[row]):
            reasons.append("the other rows suggest another label")
        findings.append(Finding(row, suggestion, "; ".join(reasons)))
    return sorted(findings, key=lambda finding: not finding.reason)


def _out_of_fold_logits(
    texts: Texts, targets: Sequence[Sequence[str]], labels: Sequence[str], teaches: Flags
) -> Floats:
    """[rows, labels]. Repeats share a fold, and each label's rows are spread over the folds."""
    fold_count = _FOLDS if len(texts) <= _MANY_ROWS else _FOLDS_OF_MANY
    numbers: dict[tuple[str, ...], int] = {}
    for row in sorted(range(len(texts)), key=lambda row: list(targets[row])):
        numbers.setdefault(repeat_key(texts[row]), len(numbers))
    folds = numpy.array([numbers[repeat_key(text)] % fold_count for text in texts])
    logits = numpy.zeros((len(texts), len(labels)))
    for fold in numpy.unique(folds):
        taught = numpy.flatnonzero((folds != fold) & teaches).tolist()
        judged = numpy.flatnonzero(folds == fold).tolist()
        if taught:
            examples = [texts[row] for row in taught], [targets[row] for row in taught]
            [linear] = fit_classifiers(*examples, labels, costs=[_COST])
            logits[judged] = linear.text_logits([texts[row] for row in judged])
    return logits


def _doubts(logits: Floats, is_given: Flags, is_multi_label: bool) -> Floats:
    """[rows]: by how much a label that a row lacks beats its own, or for a set, even odds."""
    if is_multi_label:
        return numpy.where(is_given, -logits, logits).max(1)
    # A label that the other rows hardly have is unknown, which is not the same as wrong.
    own = numpy.maximum(logits[is_given], numpy.median(logits, 1))
    return numpy.where(is_given, -numpy.inf, logits).max(1) - own


def _neighbours(texts: Texts, targets: Sequence[Sequence[str]]) -> tuple[Floats, dict[int, int]]:
    """Compare each row with the others.

    Returns:
        [rows], how much nearer each is to rows with other labels than to those with its own; and
        for each row that has a near-duplicate with other labels, the nearest such row.
    """

    def nearness(likeness: Floats) -> Floats:
        return numpy.partition(likeness, -_NEIGHBOURS)[:, -_NEIGHBOURS:].mean(1)

    table = vectors(texts)
    _, kinds = numpy.unique(list(map(LABEL_SEPARATOR.join, targets)), return_inverse=True)
    pulls = numpy.zeros(len(texts))
    conflicts = {}
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness = (table[rows] @ table.T).toarray()
        numpy.fill_diagonal(likeness[:, start:], 0)
        to_others = likeness * (kinds[rows, None] != kinds)
        pulls[rows] = nearness(to_others) - nearness(likeness - to_others)
        for row in numpy.flatnonzero(to_others.max(1) >= _NEAR).tolist():
            conflicts[start + row] = int(to_others[row].argmax())
    return pulls, conflicts
