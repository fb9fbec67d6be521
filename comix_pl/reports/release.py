"""Compare a new model with an old one on the same rows, to tell whether it is safe to release."""

from collections.abc import Sequence
from typing import Any, Literal

from comix_pl.data.splits import group_keys
from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, Question, Tokens
from comix_pl.metrics.mistakes import breakdown
from comix_pl.metrics.statistics import interval, resamples
from comix_pl.metrics.tallies import tally
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.reports.evaluation import Evaluator, TestSet
from comix_pl.text.labels import meaning
from comix_pl.types import JsonObject

Verdict = Literal["better", "no worse", "worse", "too few rows"]

FEWEST_ROWS = 30  # with fewer, resampling gives intervals that are far too narrow
WIDEST_DOUBT = 5.0  # points; a loss as large as this must be ruled out
# The score of a single row, by its kind. A main score such as BLEU says little about one.
_ROW_SCORES = {Labelled: "accuracy", Inference: "accuracy", Tokens: "accuracy", Question: "f1"}


def check_comparable(new: Evaluator, old: Evaluator) -> None:
    """Refuse two models that do not answer the same question."""
    jobs = [
        (TASKS[model.task].example, TASKS[model.task].is_parallel, model.run.direction)
        for model in (new, old)
    ]
    if jobs[0] != jobs[1]:
        described = (f"{model.task} ({model.run.direction})" for model in (new, old))
        raise ComixError("the new model is for {}, and the old one for {}".format(*described))
    if getattr(new.model, "multi_label", None) != getattr(old.model, "multi_label", None):
        raise ComixError("one of the models gives several labels to a text, and the other one")


def difference(
    new: Evaluator, old: Evaluator, test: TestSet, beams: int | None, batch_size: int
) -> JsonObject:
    """Score both models, and find what changed; docs/guides/keeping.md describes the result.

    Args:
        new: The model that may be released.
        old: The model that it would replace.
        test: The rows, without those that either model has seen.
        beams: The search's width, or None for each model's own.
        batch_size: The most inputs to predict at once.
    """
    examples = test.examples
    result: JsonObject = {"examples": len(examples), "trained_on": test.trained_on}
    if not examples:
        return result | {"verdict": "too few rows"}
    task = new.model
    inputs = list(map(task.input_of, examples))
    new_outputs, old_outputs = (
        model.model.predict(inputs, beams=beams, batch_size=batch_size) for model in (new, old)
    )
    new_scores = task.score(new_outputs, examples)
    metric = next(name for name in TASKS[new.task].main_scores if name in new_scores)
    new_score = new_scores[metric]
    old_score = old.model.score(old_outputs, examples)[metric]

    pair = new.run.language_pair
    score_new, score_old = (
        tally(metric, outputs, examples, pair) for outputs in (new_outputs, old_outputs)
    )
    # Rows with the same text are drawn together.
    keys = group_keys(examples, TASKS[new.task].group_by)
    low, high = interval(score_new(times) - score_old(times) for times in resamples(keys))

    result |= {"verdict": verdict(low, high, len(set(keys))), "metric": metric}
    result |= {"new": new_score, "old": old_score, "difference": new_score - old_score}
    result |= {"low": low, "high": high}
    if TASKS[new.task].has_labels:
        result["by_label"] = _by_label(new_outputs, old_outputs, examples)
    return result | _changed_rows(task, new_outputs, old_outputs, examples)


def verdict(low: float, high: float, rows: int) -> Verdict:
    """What an interval of the new model's gain says, if it is from so many different rows."""
    if rows < FEWEST_ROWS:
        return "too few rows"
    if high < 0:
        return "worse"
    if low > 0:
        return "better"
    return "no worse" if low > -WIDEST_DOUBT else "too few rows"


def _by_label(new: Sequence[Any], old: Sequence[Any], examples: Sequence[Any]) -> JsonObject:
    """Each label's F1 by both models, with the greatest loss first."""
    unknown = [None] * len(examples)
    new_table, old_table = (
        breakdown(outputs, examples, unknown)["by_label"] for outputs in (new, old)
    )
    old_f1 = {meaning(label): scores["f1"] for label, scores in old_table.items()}
    rows = {}
    for label, scores in new_table.items():
        if scores["support"]:
            before = old_f1.get(meaning(label), 0.0)
            rows[label] = {"old": before, "new": scores["f1"], "difference": scores["f1"] - before}
            rows[label]["support"] = scores["support"]
    return dict(sorted(rows.items(), key=lambda row: row[1]["difference"]))


def _changed_rows(
    task: AnyTask, new: Sequence[Any], old: Sequence[Any], examples: Sequence[Any]
) -> JsonObject:
    """The rows whose own score falls (`broken`) or rises (`mended`), the greatest change first."""
    metric = _ROW_SCORES.get(TASKS[task.name].example, "chrf")
    changes = []
    for new_output, old_output, example in zip(new, old, examples, strict=True):
        if new_output == old_output:
            continue
        after, before = (task.score([output], [example]) for output in (new_output, old_output))
        text = task.input_of(example)
        row = {
            "input": " → ".join(text) if len(task.fields) > 1 else task.as_text(text),
            "right": task.as_text(task.reference(example)),
            "old": task.as_text(old_output),
            "new": task.as_text(new_output),
        }
        changes.append((after[metric] - before[metric], row))
    changes.sort(key=lambda change: -abs(change[0]))
    return {
        "broken": [row for change, row in changes if change < 0],
        "mended": [row for change, row in changes if change > 0],
    }
