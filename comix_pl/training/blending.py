"""After training a classifier or a tagger: fit the linear model, choose what predicts, and test."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from scipy.optimize import minimize

from comix_pl.data.inputs import Inputs
from comix_pl.examples import Example
from comix_pl.prediction.linear import Blend, Uses
from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.labelling import (
    LINEAR,
    TRANSFORMER,
    UNCALIBRATED,
    AnyLabelling,
    Scales,
)
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training import continuing, scoring
from comix_pl.training.linear import fit_linear
from comix_pl.training.processes import divided
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)


# With few validation examples, these hold the scales' sum near one, and a blend near to even.
_SUM_PRIOR = 1.0
_EVEN_PRIOR = 25.0
_NEGLIGIBLE = 0.05  # of the two scales' sum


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
        linear = fit_linear(task, splits.train, splits.validation, steps, inputs.known_labels)
        scales = UNCALIBRATED["blend" if uses == "auto" else uses or "transformer"]
        task.model.blend = replace(linear, scales=scales)
    if uses is None or not splits.validation:
        return Report()
    found = evidence(task, splits.validation)
    if not inputs.remembered:  # the new rows alone cannot say what suits the old ones
        scores = choose_scales(task, splits.validation, found, uses)
        listed = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        log.info("on validation: %s", listed)
    outputs = task.outputs(splits.validation, found, task.scales)
    return scoring.scored(task, splits.validation, outputs, "val")


def refit_linear(task: AnyLabelling, inputs: Inputs, scored: Blend) -> None:
    """Fit the linear part to these inputs, with the settings of the one that was `scored`."""
    if inputs.remembered:
        continuing.update_blend(task, inputs, scored.uses)
        return
    train = inputs.splits.train
    linear = fit_linear(task, train, [], scored.preparation, task.labels, scored.strength)
    task.model.blend = replace(linear, scales=scored.scales)


def choose_scales(
    task: AnyLabelling,
    validation: Sequence[Example],
    evidence: Sequence[Floats],
    uses: Uses | Literal["auto"],
) -> dict[Uses, float]:
    """Fit the blend's scales, and settle what predicts.

    A blend is nearly always as good as its better part, and a small validation set is noisy. So
    one model predicts alone only if it leads by more than a standard error, or if the other has
    next to no weight.

    Returns:
        Each candidate's main score on the validation examples.
    """
    loss = task.scale_loss(validation, evidence)
    starts: Mapping[Uses, Scales] = UNCALIBRATED if task.has_transformer else {"linear": LINEAR}
    scales = {name: _fit_scales(loss, start) for name, start in starts.items()}
    outputs = {name: task.outputs(validation, evidence, scales[name]) for name in scales}
    scores = {name: task.main_score(outputs[name], validation) for name in scales}
    if uses == "auto":
        better: Uses = "linear" if scores["linear"] >= scores["transformer"] else "transformer"
        differing = sum(a != b for a, b in zip(outputs[better], outputs["blend"], strict=True))
        standard_error = 100 * math.sqrt(differing) / len(validation)
        leads = scores[better] - scores["blend"] > standard_error
        transformer_scale, linear_scale = scales["blend"]
        other_scale = linear_scale if better == "transformer" else transformer_scale
        is_other_negligible = other_scale / sum(scales["blend"]) < _NEGLIGIBLE
        uses = better if leads or is_other_negligible else "blend"
    assert task.model.blend
    task.model.blend = replace(task.model.blend, scales=scales[uses])
    return scores


def _fit_scales(loss: Callable[[Scales], float], start: Scales) -> tuple[float, float]:
    """The scales of least loss. One that starts at zero stays there, and no other gets there."""

    def penalized(scales: Scales) -> float:
        unevenness = (scales[0] - scales[1]) ** 2 if all(start) else 0
        return loss(scales) + _SUM_PRIOR * (sum(scales) - 1) ** 2 + _EVEN_PRIOR * unevenness

    bounds = [(0.01, None) if scale else (0, 0) for scale in start]
    transformer, linear = minimize(penalized, start, bounds=bounds, tol=1e-7).x.round(3).tolist()
    return transformer, linear


def tested(task: AnyLabelling, examples: Sequence[Example], found: Sequence[Floats]) -> Report:
    """The scores of what predicts, and beside them those of each model alone."""
    outcomes = task.outcomes(list(map(task.input_of, examples)), found, task.scales)
    alone = ({"transformer": TRANSFORMER} if task.has_transformer else {}) | {"baseline": LINEAR}
    rivals = {name: task.outputs(examples, found, scales) for name, scales in alone.items()}
    report = scoring.tested(task, examples, [outcome.prediction for outcome in outcomes], rivals)
    return report | Report(confidences=[round(outcome.confidence or 0, 4) for outcome in outcomes])
