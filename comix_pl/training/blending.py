"""After training a classifier or a tagger: fit the linear model, choose what predicts, and test."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy
from scipy.optimize import minimize

from comix_pl.data.inputs import Inputs
from comix_pl.examples import Example
from comix_pl.logs import ONCE
from comix_pl.prediction.linear import Blend, Uses
from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.classification import Classifier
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
from comix_pl.training.off_topic import off_topic_level
from comix_pl.training.processes import map_across_processes
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)

# A blend's logits are the transformer's and the linear model's, each times its scale. With few
# validation examples, these penalties hold the scales' sum near 1, and a blend near to even.
_SUM_PRIOR = 1.0
_EVEN_PRIOR = 25.0
_LEAST_SCALE = 0.01  # of a model that is in use
_NEGLIGIBLE_SHARE = 0.05  # of the two scales' sum


def fit_blend(task: AnyLabelling, inputs: Inputs, uses: Uses | Literal["auto"] | None) -> Report:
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
        predictor: Uses = "blend" if uses == "auto" else (uses or "transformer")
        task.model.blend = replace(
            linear, scales=UNCALIBRATED[predictor], has_english_rows=inputs.has_english_rows
        )
        if inputs.has_english_rows:
            log.info(
                "the rows are English, so the linear model counts for less on %s, and the blend is "
                "chosen on a synthetic form of the validation rows too",
                inputs.pair.mixed_name.title(),
                extra=ONCE,
            )
    if uses is None or not splits.validation:
        return Report()
    validation = splits.validation
    logits = evidence(task, validation)
    synthetic = [] if inputs.remembered else inputs.code_switched_validation
    synthetic_logits = evidence(task, synthetic)
    if not inputs.remembered:  # the new rows alone cannot say what suits the old ones
        examples = validation + synthetic
        all_logits = logits + synthetic_logits
        scores = choose_scales(task, examples, all_logits, uses)
        listed = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        log.info("on validation%s: %s", " and its synthetic form" if synthetic else "", listed)
        if isinstance(task, Classifier) and not task.multi_label:
            _choose_off_topic_level(task, examples, all_logits)

    outputs = task.outputs(validation, logits, task.scales)
    report = scoring.score_outputs(task, validation, outputs, "val")
    if synthetic:
        outputs = task.outputs(synthetic, synthetic_logits, task.scales)
        report |= Report(scoring.score_outputs(task, synthetic, outputs, "synthetic").scores)
    return report


def _choose_off_topic_level(
    task: AnyLabelling, examples: Sequence[Example], evidence: Sequence[Floats]
) -> None:
    logits = numpy.array(evidence, float) @ task.scales
    labels = numpy.array([task.labels.index(task.reference(example)) for example in examples])
    assert task.model.blend
    task.model.blend = replace(task.model.blend, off_topic_level=off_topic_level(logits, labels))


def evidence(task: AnyLabelling, examples: Sequence[Example]) -> list[Floats]:
    """For each example, [..., labels, 2]: the transformer's logits and the linear model's.

    The processes share the work, so all of them must call this.
    """
    return map_across_processes(task.evidence, list(map(task.input_of, examples)))


def refit_linear(task: AnyLabelling, inputs: Inputs, scored: Blend) -> None:
    """Fit the linear part to these inputs, with the settings of the blend that was `scored`."""
    if inputs.remembered:
        continuing.update_blend(task, inputs, scored.uses)
        return
    linear = fit_linear(
        task,
        inputs.splits.train,
        validation=[],
        steps=scored.preparation,
        known=task.labels,
        strength=scored.strength,
    )
    task.model.blend = replace(
        linear,
        scales=scored.scales,
        has_english_rows=scored.has_english_rows,
        off_topic_level=scored.off_topic_level,
    )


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

    Args:
        task: The model, with its linear part. It is given the chosen scales.
        validation: The examples that choose.
        evidence: Both models' logits for each of them.
        uses: What is to predict, or `auto` to settle that here.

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
        paired_outputs = zip(outputs[better], outputs["blend"], strict=True)
        disagreements = sum(alone != blended for alone, blended in paired_outputs)
        standard_error = 100 * math.sqrt(disagreements) / len(validation)  # in points of score
        leads = scores[better] - scores["blend"] > standard_error
        transformer_scale, linear_scale = scales["blend"]
        other_scale = linear_scale if better == "transformer" else transformer_scale
        is_other_negligible = other_scale / sum(scales["blend"]) < _NEGLIGIBLE_SHARE
        uses = better if leads or is_other_negligible else "blend"
    assert task.model.blend
    task.model.blend = replace(task.model.blend, scales=scales[uses])
    return scores


def _fit_scales(loss: Callable[[Scales], float], start: Scales) -> tuple[float, float]:
    """Find the two scales of least loss. A scale ends at zero only if it starts there."""

    def penalized(scales: Scales) -> float:
        unevenness = (scales[0] - scales[1]) ** 2 if all(start) else 0
        return loss(scales) + _SUM_PRIOR * (sum(scales) - 1) ** 2 + _EVEN_PRIOR * unevenness

    bounds = [(_LEAST_SCALE, None) if scale else (0, 0) for scale in start]
    optimum = minimize(penalized, start, bounds=bounds, tol=1e-7)
    transformer_scale, linear_scale = optimum.x.round(3).tolist()
    return transformer_scale, linear_scale


def score_test_evidence(
    task: AnyLabelling, examples: Sequence[Example], evidence: Sequence[Floats]
) -> Report:
    """Score the test examples from their `evidence`: with the chosen scales, and each model alone.

    The linear model's scores are named `baseline/*`, and the transformer's `transformer/*`.
    """
    outcomes = task.outcomes(list(map(task.input_of, examples)), evidence, task.scales)
    rivals = {}
    if task.has_transformer:
        rivals["transformer"] = task.outputs(examples, evidence, TRANSFORMER)
    rivals["baseline"] = task.outputs(examples, evidence, LINEAR)
    report = scoring.score_test_part(
        task, examples, [outcome.prediction for outcome in outcomes], rivals
    )
    return report | Report(confidences=[round(outcome.confidence or 0, 4) for outcome in outcomes])
