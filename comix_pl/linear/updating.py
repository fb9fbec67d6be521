"""Teach a linear model new rows without its old ones, and without forgetting them.

The old rows are stood for by a Gaussian prior around the old weights, as in elastic weight
consolidation (Kirkpatrick et al. 2017). The change D of the weights minimizes

    -sum_i log p(label_i | logits_i + x_i D)  +  1/2 sum_f stiffness_f |D_f|^2

A feature is the stiffer the more old rows had it. So a new word moves freely, a common one hardly
moves, and a row that the model already gets right changes next to nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax

from comix_pl.linear.features import Hashes
from comix_pl.linear.model import Floats, LinearModel

Doubles = NDArray[numpy.float64]

# The stiffness of a feature that no old row had, and what each old row with it adds.
_TEXT_STIFFNESS = 0.01, 0.003
_WORD_STIFFNESS = 1.0, 0.05


def with_labels(linear: LinearModel, old: Sequence[str], new: Sequence[str]) -> LinearModel:
    """The model with its `old` labels in their places among the `new`. The rest start unlikely."""
    places = [new.index(label) for label in old]
    weight = numpy.zeros((len(linear.features), len(new)), numpy.float32)
    weight[:, places] = linear.weight
    bias = numpy.full(len(new), linear.bias.min(), numpy.float32)
    bias[places] = linear.bias
    transitions = None
    if linear.transitions is not None:
        transitions = numpy.zeros((len(new), len(new)), numpy.float32)
        transitions[numpy.ix_(places, places)] = linear.transitions
    return replace(linear, weight=weight, bias=bias, transitions=transitions)


def with_features(
    linear: LinearModel, rows: Sequence[list[Hashes]], old_rows: int
) -> tuple[LinearModel, Doubles]:
    """The model with zeros for the features that only `rows` have, and each feature's stiffness.

    Args:
        linear: The old model.
        rows: The features of the new texts or words.
        old_rows: How many rows the old model learned from.
    """
    each_once = chain.from_iterable(set(chain(*groups)) for groups in rows)
    hashes, frequency = numpy.unique(numpy.fromiter(each_once, numpy.uint64), return_counts=True)
    features = numpy.union1d(linear.features, hashes)
    old, new = features.searchsorted(linear.features), features.searchsorted(hashes)
    weight = numpy.zeros((len(features), len(linear.bias)), numpy.float32)
    weight[old] = linear.weight
    shares = numpy.zeros(len(features))  # of the old rows that had each feature
    if linear.idf is None:  # a CRF does not say, so the new words stand in for the old
        shares[new] = frequency / len(rows)
        least, each = _WORD_STIFFNESS
        return replace(linear, features=features, weight=weight), least + each * old_rows * shares
    shares[old] = numpy.exp(1 - linear.idf)
    idf = numpy.zeros(len(features), numpy.float32)
    idf[new] = 1 + numpy.log((1 + old_rows + len(rows)) / (1 + frequency))
    idf[old] = linear.idf
    least, each = _TEXT_STIFFNESS
    widened = replace(linear, features=features, weight=weight, idf=idf)
    return widened, least + each * old_rows * shares


def weight_change(
    linear: LinearModel,
    rows: Sequence[list[Hashes]],
    logits: Doubles,
    targets: NDArray[numpy.bool_],
    stiffness: Doubles,
    multi_label: bool,
) -> Floats:
    """D of the equation above, [features, labels].

    Args:
        linear: A model that has all the features of `rows`.
        rows: The features of the new texts or words.
        logits: [rows, labels], what the model now makes of them.
        targets: [rows, labels], whether each label is right.
        stiffness: [features]
        multi_label: Whether each label is decided by itself.
    """
    table = linear.table(rows)
    used = numpy.unique(table.indices)
    slack = stiffness[used] ** -0.5
    scaled = table[:, used] * slack  # so that the prior is a plain sum of squares
    shape = len(used), targets.shape[1]

    def loss_and_gradient(flat: Doubles) -> tuple[float, Doubles]:
        changed = logits + scaled @ flat.reshape(shape)
        if multi_label:
            loss = -log_expit(numpy.where(targets, changed, -changed)).sum()
            chances = expit(changed)
        else:
            log_chances = log_softmax(changed, 1)
            loss = -log_chances[targets].sum()
            chances = numpy.exp(log_chances)
        return loss + flat @ flat / 2, (scaled.T @ (chances - targets)).ravel() + flat

    start = numpy.zeros(shape).ravel()
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100})
    change = numpy.zeros_like(linear.weight)
    change[used] = best.x.reshape(shape) * slack[:, None]
    return change
