"""Teach a classifier or a tagger new rows, without its old rows and without forgetting them.

**The transformer** is fine-tuned as usual, and then averaged with its old self, each counting by
its number of examples (Wortsman et al. 2022; `average_weights`). After a small file it is nearly
the old transformer, so it is the linear part that learns such a file.

**The linear part** (`update_blend`) has a Gaussian prior around its old weights in place of the old
rows, as in elastic weight consolidation (Kirkpatrick et al. 2017). The change D of the weights
minimizes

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
from comix_pl.prediction.linear import Float32s, Hashes, LinearModel, Uses
from comix_pl.prediction.tasks.labelling import UNCALIBRATED, AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.linear import as_csr
from comix_pl.training.processes import map_across_processes

log = logging.getLogger(__name__)

Doubles = NDArray[numpy.float64]

_LEAST_LINEAR_SHARE = 0.3  # of the scales' sum, so that what the linear part learns can count
_LEAST_PROBABILITY = 1e-12  # so that its logarithm is finite
# The stiffness of a feature that no old row had, and what each old row with it adds: for a
# classifier, whose rows are texts, and for a tagger, whose rows are words.
_TEXT_STIFFNESS = 0.01
_TEXT_STIFFNESS_PER_ROW = 0.003
_WORD_STIFFNESS = 1.0
_WORD_STIFFNESS_PER_ROW = 0.05


def announce(inputs: Inputs) -> None:
    """Tell the user what going on from an earlier model keeps, and what would be better."""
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
    inputs.earlier.blend.warn_of_identifiers(inputs.earlier.run.id)


def copy_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().cpu().clone() for name, weight in model.named_parameters()}


@torch.no_grad()
def average_weights(model: nn.Module, old: Mapping[str, Tensor], inputs: Inputs) -> None:
    """Move the trained `model` back towards its `old` weights, by the old rows' share of all."""
    old_share = inputs.remembered / (inputs.remembered + len(inputs.splits.train))
    for name, weight in model.named_parameters():
        weight.lerp_(old[name].to(weight.device), old_share)


def update_blend(task: AnyLabelling, inputs: Inputs, uses: Uses | Literal["auto"]) -> None:
    """Give the model the earlier model's linear part and scales, updated with the training rows.

    Args:
        task: The model, with its final weights if it has a transformer.
        inputs: The job's data, with the `earlier` model that it goes on from.
        uses: What is to predict. With `auto`, it is a blend.
    """
    assert inputs.earlier
    old = inputs.earlier.blend
    examples = inputs.splits.train
    if task.has_transformer:
        labels = task.labels
    else:
        labels = task.head_config([*examples, *inputs.splits.validation], old.labels).labels
    steps = TASKS[inputs.task].linear_preparation(inputs.pair)
    rows, targets = zip(*task.linear_rows(examples, steps), strict=True)
    is_right = numpy.array([[label in target for label in labels] for target in targets])
    old_rows = inputs.remembered * len(rows) // len(examples)  # a tagger's rows are words
    linear = with_labels(old.linear, old.labels, labels)
    linear, stiffness = with_features(linear, rows, old_rows)
    scales = _adjusted_scales(old.scales, uses)
    blend = replace(old, labels=labels, scales=scales, preparation=steps, is_format_2=False)

    # The linear part first learns to be right by itself. In a blend, it then learns to make up for
    # what the transformer has not learned.
    linear_alone = (0.0, sum(scales))
    scales_by_pass = [linear_alone]
    if scales[1] and scales != linear_alone:
        scales_by_pass.append(scales)
    texts = list(map(task.input_of, examples))
    for pass_scales in scales_by_pass:
        task.model.blend = replace(blend, linear=linear)
        logits = _present_logits(task, texts, pass_scales, old.multi_label)
        change = weight_change(linear, rows, logits, is_right, stiffness, old.multi_label)
        _, linear_scale = pass_scales
        linear = replace(linear, weight=linear.weight + change / numpy.float32(linear_scale))
    task.model.blend = replace(blend, linear=linear)


def _adjusted_scales(old: tuple[float, float], uses: Uses | Literal["auto"]) -> tuple[float, float]:
    """The old scales, changed no more than it takes to predict with what is asked for."""
    total = sum(old)
    if uses == "transformer" or uses == "linear":
        transformer_share, linear_share = UNCALIBRATED[uses]
        return transformer_share * total, linear_share * total
    linear_scale = max(old[1], _LEAST_LINEAR_SHARE * total)
    return total - linear_scale, linear_scale


def _present_logits(
    task: AnyLabelling, texts: Sequence[object], scales: tuple[float, float], multi_label: bool
) -> Doubles:
    """[rows, labels]: logits that give the model's probabilities, when it has these scales."""
    evidence = map_across_processes(partial(task.evidence, needed=scales), texts)
    outcomes = task.outcomes(texts, evidence, scales)
    probabilities = numpy.vstack([numpy.asarray(outcome.probabilities) for outcome in outcomes])
    logits = numpy.log(probabilities.clip(min=_LEAST_PROBABILITY))
    if multi_label:
        logits -= numpy.log((1 - probabilities).clip(min=_LEAST_PROBABILITY))
    return logits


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
    """Add to a model the features that only `rows` have, with weights of zero.

    Args:
        linear: The old model.
        rows: The features of the new texts or words.
        old_rows: How many rows the old model learned from.

    Returns:
        The wider model, and [features], each feature's stiffness.
    """
    once_per_row = chain.from_iterable(set(chain(*groups)) for groups in rows)
    hashes, frequency = numpy.unique(numpy.fromiter(once_per_row, numpy.uint64), return_counts=True)
    features = numpy.union1d(linear.features, hashes)
    old_places = features.searchsorted(linear.features)
    new_places = features.searchsorted(hashes)
    weight = numpy.zeros((len(features), len(linear.bias)), numpy.float32)
    weight[old_places] = linear.weight
    shares = numpy.zeros(len(features))  # of the old rows that had each feature

    if linear.idf is None:  # a CRF keeps no frequencies, so the new words stand in for the old
        shares[new_places] = frequency / len(rows)
        stiffness = _WORD_STIFFNESS + _WORD_STIFFNESS_PER_ROW * old_rows * shares
        return replace(linear, features=features, weight=weight), stiffness

    shares[old_places] = numpy.exp(1 - linear.idf)
    stiffness = _TEXT_STIFFNESS + _TEXT_STIFFNESS_PER_ROW * old_rows * shares
    idf = numpy.zeros(len(features), numpy.float32)
    idf[new_places] = 1 + numpy.log((1 + old_rows + len(rows)) / (1 + frequency))
    idf[old_places] = linear.idf
    return replace(linear, features=features, weight=weight, idf=idf), stiffness


def weight_change(
    linear: LinearModel,
    rows: Sequence[list[Hashes]],
    logits: Doubles,
    targets: NDArray[numpy.bool_],
    stiffness: Doubles,
    multi_label: bool,
) -> Float32s:
    """Solve for D, [features, labels], in the equation at the top of this file.

    Args:
        linear: A model that has all the features of `rows`.
        rows: The features of the new texts or words.
        logits: [rows, labels], what the model now makes of them.
        targets: [rows, labels], whether each label is right.
        stiffness: [features]
        multi_label: Whether each label is decided by itself.
    """
    table = as_csr(linear.table(rows))
    used = numpy.unique(table.indices)
    slack = stiffness[used] ** -0.5
    scaled = table[:, used] * slack  # so that the prior is a plain sum of squares
    shape = len(used), targets.shape[1]

    def loss_and_gradient(flat_change: Doubles) -> tuple[float, Doubles]:
        changed = logits + scaled @ flat_change.reshape(shape)
        if multi_label:
            loss = -log_expit(numpy.where(targets, changed, -changed)).sum()
            probabilities = expit(changed)
        else:
            log_probabilities = log_softmax(changed, 1)
            loss = -log_probabilities[targets].sum()
            probabilities = numpy.exp(log_probabilities)
        gradient = (scaled.T @ (probabilities - targets)).ravel()
        return loss + flat_change @ flat_change / 2, gradient + flat_change

    start = numpy.zeros(shape).ravel()
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100})
    change = numpy.zeros_like(linear.weight)
    change[used] = best.x.reshape(shape) * slack[:, None]
    return change
