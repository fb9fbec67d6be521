"""What a validation or a test finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from comix_pl.examples import Example
from comix_pl.prediction.tasks.task import AnyTask, Prediction
from comix_pl.reports.details import Attention

Item = TypeVar("Item")

_SAMPLES = 12


@dataclass(frozen=True)
class Report:
    """Scores by name, how they were computed, some outputs, and a classifier's confusions."""

    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    outputs: list[Prediction] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)
    attention: Attention = field(default_factory=dict)

    def __or__(self, later: "Report") -> "Report":
        return Report(
            self.scores | later.scores,
            self.signatures | later.signatures,
            later.samples or self.samples,
            later.confusion or self.confusion,
            later.outputs or self.outputs,
            later.confidences or self.confidences,
            later.attention or self.attention,
        )


def spaced(items: Sequence[Item]) -> Sequence[Item]:
    """A dozen of them to show, evenly spaced."""
    return items[:: max(len(items) // _SAMPLES, 1)][:_SAMPLES]


def scored(
    task: AnyTask,
    examples: Sequence[Example],
    outputs: Sequence[Prediction],
    part: str,
    prefix: str = "",
) -> Report:
    """Scores are named `part/prefixNAME`."""
    scores = task.score(outputs, examples)
    return Report(
        {f"{part}/{prefix}{name}": float(score) for name, score in scores.items()},
        {prefix + name: score.signature for name, score in scores.items()},
        [_sample(task, *pair) for pair in zip(spaced(examples), spaced(outputs), strict=True)],
        task.confusion(outputs, examples),
    )


def tested(
    task: AnyTask,
    examples: Sequence[Example],
    outputs: list[Prediction],
    rivals: Mapping[str, Sequence[Prediction]],
) -> Report:
    """The test part's scores and outputs, and beside them the scores of each rival's outputs."""
    report = scored(task, examples, outputs, "test") | Report(outputs=outputs)
    for name, own in rivals.items():
        report |= Report(scored(task, examples, own, name).scores)
    return report


def _sample(task: AnyTask, example: Example, output: Prediction) -> dict[str, str]:
    text = task.input_of(example)
    values = [*(text if len(task.fields) > 1 else [text]), output, task.reference(example)]
    return {
        name: task.as_text(value)
        for name, value in zip([*task.fields, "output", "reference"], values, strict=True)
    }
