"""Score a task's outputs, and hold what a validation or a test finds in a `Report`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from comix_pl.examples import Example
from comix_pl.metrics.meaning import describe_faults
from comix_pl.prediction.tasks.task import AnyTask, Prediction
from comix_pl.reports.details import Attention

Item = TypeVar("Item")

_SAMPLES = 12


@dataclass(frozen=True)
class Report:
    """What a validation or a test finds. In `earlier | later`, the later report's entries win.

    Attributes:
        scores: By names such as `val/loss`.
        signatures: How each score was computed.
        samples: A few inputs, each with its output and its reference.
        worst: The translations that keep least of their sources, each with its faults.
        confusion: How often each label was predicted, by the right label.
        outputs: For the test examples, in order.
        confidences: Of the `outputs`, for a classifier or a tagger.
        attention: A DKGA attention map.
    """

    scores: dict[str, float] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)
    worst: list[dict[str, str]] = field(default_factory=list)
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    outputs: list[Prediction] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)
    attention: Attention = field(default_factory=dict)

    def __or__(self, later: "Report") -> "Report":
        return Report(
            scores=self.scores | later.scores,
            signatures=self.signatures | later.signatures,
            samples=later.samples or self.samples,
            worst=later.worst if later.samples else self.worst,
            confusion=later.confusion or self.confusion,
            outputs=later.outputs or self.outputs,
            confidences=later.confidences or self.confidences,
            attention=later.attention or self.attention,
        )


def evenly_spaced(items: Sequence[Item]) -> Sequence[Item]:
    """At most a dozen of the items, evenly spaced, to show as samples."""
    stride = max(len(items) // _SAMPLES, 1)
    return items[::stride][:_SAMPLES]


def score_outputs(
    task: AnyTask,
    examples: Sequence[Example],
    outputs: Sequence[Prediction],
    part: str,
    prefix: str = "",
) -> Report:
    """Score an output for each example, and pick a few as samples.

    A score is named `{part}/{prefix}{metric}`, as in `val/bleu` or `val/nli_accuracy`.
    """
    scores = task.score(outputs, examples)
    shown = zip(evenly_spaced(examples), evenly_spaced(outputs), strict=True)
    return Report(
        scores={f"{part}/{prefix}{name}": float(score) for name, score in scores.items()},
        signatures={prefix + name: score.signature for name, score in scores.items()},
        samples=[_sample(task, example, output) for example, output in shown],
        confusion=task.confusion(outputs, examples),
    )


def score_test_part(
    task: AnyTask,
    examples: Sequence[Example],
    outputs: list[Prediction],
    rivals: Mapping[str, Sequence[Prediction]],
) -> Report:
    """Score the test part's outputs as `test/*`, and keep them in the report.

    `rivals` has other models' outputs for the same examples. Each is scored under its name.
    """
    report = score_outputs(task, examples, outputs, "test") | Report(outputs=outputs)
    worst = [
        {"source": entry["source"], "output": entry["output"], "faults": describe_faults(entry)}
        for entry in task.worst(outputs, examples)
    ]
    report = replace(report, worst=worst)
    for name, rival_outputs in rivals.items():
        report |= Report(score_outputs(task, examples, rival_outputs, name).scores)
    return report


def _sample(task: AnyTask, example: Example, output: Prediction) -> dict[str, str]:
    """An example's input fields, its output and its reference, each as text."""
    text = task.input_of(example)
    field_values = text if len(task.fields) > 1 else [text]
    names = [*task.fields, "output", "reference"]
    values = [*field_values, output, task.reference(example)]
    return {name: task.as_text(value) for name, value in zip(names, values, strict=True)}
