"""After training a classifier or a tagger: fit the linear model, choose what predicts, and test."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from comix_pl.data.inputs import Inputs
from comix_pl.examples import Example
from comix_pl.prediction.linear import Blend, Uses
from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.labelling import LINEAR, TRANSFORMER, UNCALIBRATED, AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training import continuing, scoring
from comix_pl.training.processes import divided
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)


def evidence(task: AnyLabelling, examples: Sequence[Example]) -> list[Floats]:
    return divided(task.evidence, list(map(task.input_of, examples)))


def blend(task: AnyLabelling, inputs: Inputs, uses: Uses | Literal["auto"] | None) -> Report:
    """Give the model its linear part and its scales.

    Args:
        task: The model, with its final weights if it has a transformer.
        inputs: The job's data.
        uses: What is to predict. With None, the transformer stays as it is.

    Returns:
        The validation scores of what is chosen.
    """
    log.info("fitting the linear model")
    splits = inputs.splits
    if inputs.remembered:
        continuing.announce(inputs)
        continuing.update_blend(task, inputs, uses or "auto")
    else:
        steps = TASKS[inputs.task].linear_preparation(inputs.pair)
        task.fit_linear(splits.train, splits.validation, steps, inputs.known_labels)
        scales = UNCALIBRATED["blend" if uses == "auto" else uses or "transformer"]
        task.model.blend = replace(task.model.blend, scales=scales)
    if uses is None or not splits.validation:
        return Report()
    found = evidence(task, splits.validation)
    if not inputs.remembered:  # the new rows alone cannot say what suits the old ones
        scores = task.choose(splits.validation, found, uses)
        listed = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        log.info("on validation: %s", listed)
    outputs = task.outputs(splits.validation, found, task.scales)
    return scoring.scored(task, splits.validation, outputs, "val")


def refit_linear(task: AnyLabelling, inputs: Inputs, scored: Blend) -> None:
    """Fit the linear part to these inputs, with the settings of the one that was `scored`."""
    if inputs.remembered:
        continuing.update_blend(task, inputs, scored.uses)
        return
    task.fit_linear(inputs.splits.train, [], scored.preparation, task.labels, scored.strength)
    task.model.blend = replace(task.model.blend, scales=scored.scales)


def tested(task: AnyLabelling, examples: Sequence[Example], found: Sequence[Floats]) -> Report:
    """The scores of what predicts, and beside them those of each model alone."""
    outcomes = task.outcomes(list(map(task.input_of, examples)), found, task.scales)
    alone = ({"transformer": TRANSFORMER} if task.has_transformer else {}) | {"baseline": LINEAR}
    rivals = {name: task.outputs(examples, found, scales) for name, scales in alone.items()}
    report = scoring.tested(task, examples, [outcome.prediction for outcome in outcomes], rivals)
    return report | Report(confidences=[round(outcome.confidence or 0, 4) for outcome in outcomes])
