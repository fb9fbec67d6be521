"""Teach a classifier or a tagger new rows, without its old rows and without forgetting them.

The transformer is fine-tuned as usual, and then averaged with its old self, each counting by its
number of examples (Wortsman et al. 2022). After a small file it is nearly the old one. So it is the
linear part that learns such a file: see `linear.updating`.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy
import torch
from torch import Tensor, nn

from comix_pl.data.inputs import Inputs
from comix_pl.linear.model import Uses
from comix_pl.linear.updating import weight_change, with_features, with_labels
from comix_pl.logs import ONCE
from comix_pl.tasks.labelling.base import UNCALIBRATED, AnyLabelling
from comix_pl.tasks.table import TASKS
from comix_pl.training.distributed.processes import divided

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
