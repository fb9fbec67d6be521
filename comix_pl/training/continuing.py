"""Teach a classifier or a tagger new rows, without its old rows and without forgetting them.

The transformer is fine-tuned as usual, and then averaged with its old self, each counting by its
number of examples (Wortsman et al. 2022). After a small file it is nearly the old one. So it is the
linear part that learns such a file: see `training.continuing`.

Teach a linear model new rows without its old ones, and without forgetting them.

The old rows are stood for by a Gaussian prior around the old weights, as in elastic weight
consolidation (Kirkpatrick et al. 2017). The change D of the weights minimizes

    -sum_i log p(label_i | logits_i + x_i D)  +  1/2 sum_f stiffness_f |D_f|^2

A feature is the stiffer the more old rows had it. So a new word moves freely, a common one hardly
moves, and a row that the model already gets right changes next to nothing.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Literal

import numpy
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax
from torch import Tensor, nn

from comix_pl.data.inputs import Inputs
from comix_pl.logs import ONCE
from comix_pl.prediction.linear import Floats, Hashes, LinearModel, Uses
from comix_pl.prediction.tasks.labelling import UNCALIBRATED, AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.processes import divided

log = logging.getLogger(__name__)


_LEAST_LINEAR = 0.3  # of the scales' sum, so that what the linear part learns can count
_SUREST = 1e-12  # the least probability that is told from zero


def announce(inputs: Inputs) -> None:
    assert inputs.earlier
    log.info(
        "going on from %s: it keeps its %d labels, and what it learned from %d examples that %s "
        "lacks. Training on old and new rows together is better still: put them in one file, and "
        "give that as DATA, without FROM",
        inputs.earlier.run.id,
        len(inputs.known_labels),
        inputs.remembered,
        inputs.data,
        extra=ONCE,
    )
    if inputs.earlier.run.format_version == 2:
        log.warning(
            "%s is of format 2, so numbers and addresses in its training text can be found by "
            "testing guesses against its linear model, and against this one. For a model to "
            "share, train on all rows without FROM",
            inputs.earlier.run.id,
            extra=ONCE,
        )


def copy_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().cpu().clone() for name, weight in model.named_parameters()}


@torch.no_grad()
def average_weights(model: nn.Module, old: Mapping[str, Tensor], inputs: Inputs) -> None:
    """Take the trained `model` back towards its `old` weights."""
    old_share = inputs.remembered / (inputs.remembered + len(inputs.splits.train))
    for name, weight in model.named_parameters():
        weight.lerp_(old[name].to(weight.device), old_share)


def update_blend(task: AnyLabelling, inputs: Inputs, uses: Uses | Literal["auto"]) -> None:
    """Give the model the earlier one's linear part and scales, updated with the training rows."""
    assert inputs.earlier
    old, examples = inputs.earlier.blend, inputs.splits.train
    if task.has_transformer:
        labels = task.labels
    else:
        labels = task.head_config([*examples, *inputs.splits.validation], old.labels).labels
    steps = TASKS[inputs.task].linear_preparation(inputs.pair)
    features, targets = zip(*task.linear_rows(examples, steps), strict=True)
    right = numpy.array([[label in target for label in labels] for target in targets])
    old_rows = inputs.remembered * len(features) // len(examples)  # a tagger's rows are words
    linear, stiffness = with_features(
        with_labels(old.linear, old.labels, labels), features, old_rows
    )
    scales = _scales(old.scales, uses)
    blend = replace(old, labels=labels, scales=scales, preparation=steps, is_format_2=False)

    # First to be right by itself, and then to make up for what the transformer has not learned.
    texts, total = list(map(task.input_of, examples)), sum(scales)
    for goal in dict.fromkeys([(0.0, total), scales if scales[1] else (0.0, total)]):
        task.model.blend = replace(blend, linear=linear)
        evidence = divided(partial(task.evidence, needed=goal), texts)
        outcomes = task.outcomes(texts, evidence, goal)
        chances = numpy.vstack([numpy.asarray(outcome.probabilities) for outcome in outcomes])
        logits = numpy.log(chances.clip(min=_SUREST))
        if old.multi_label:
            logits -= numpy.log((1 - chances).clip(min=_SUREST))
        change = weight_change(linear, features, logits, right, stiffness, old.multi_label)
        linear = replace(linear, weight=linear.weight + change / numpy.float32(goal[1]))
    task.model.blend = replace(blend, linear=linear)


def _scales(old: tuple[float, float], uses: Uses | Literal["auto"]) -> tuple[float, float]:
    """The old scales, changed no more than it takes to predict with what is asked for."""
    total = sum(old)
    if uses == "transformer" or uses == "linear":
        first, second = UNCALIBRATED[uses]
        return first * total, second * total
    linear = max(old[1], _LEAST_LINEAR * total)
    return total - linear, linear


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
