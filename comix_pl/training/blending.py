"""After training a classifier or a tagger: fit the linear model, choose what predicts, and test."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from comix_pl.corpora.splits import Splits
from comix_pl.examples import Example
from comix_pl.inference.models import Floats
from comix_pl.linear.model import Uses
from comix_pl.tasks.labelling.base import LINEAR, TRANSFORMER, AnyLabelling
from comix_pl.training import scoring
from comix_pl.training.distributed.processes import divided
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)


def evidence(task: AnyLabelling, examples: Sequence[Example]) -> list[Floats]:
    return divided(task.evidence, list(map(task.input_of, examples)))


def blend(task: AnyLabelling, splits: Splits, uses: Uses | Literal["auto"] | None) -> Report:
    """The validation scores of what is chosen. With None, the transformer stays as it is."""
    log.info("fitting the linear model")
    task.fit_linear(splits.train, splits.validation)
    if uses is None:
        task.model.blend = replace(task.model.blend, scales=TRANSFORMER)
        return Report()
    found = evidence(task, splits.validation)
    scores = task.choose(splits.validation, found, uses)
    log.info("on validation: %s", ", ".join(f"{name} {own:.2f}" for name, own in scores.items()))
    outputs = task.outputs(splits.validation, found, task.scales)
    return scoring.scored(task, splits.validation, outputs, "val")


def tested(task: AnyLabelling, examples: Sequence[Example], found: Sequence[Floats]) -> Report:
    """The scores of what predicts, and beside them those of each model alone."""
    outcomes = task.outcomes(list(map(task.input_of, examples)), found, task.scales)
    alone = ({"transformer": TRANSFORMER} if task.has_transformer else {}) | {"baseline": LINEAR}
    rivals = {name: task.outputs(examples, found, scales) for name, scales in alone.items()}
    report = scoring.tested(task, examples, [outcome.prediction for outcome in outcomes], rivals)
    return report | Report(confidences=[round(outcome.confidence or 0, 4) for outcome in outcomes])
