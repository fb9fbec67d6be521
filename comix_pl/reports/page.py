"""The report: one HTML page that loads nothing else."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader

from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.examples import Example, Inference, Question, Tokens, Translation
from comix_pl.metrics.mistakes import breakdown
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports import comparison
from comix_pl.reports.comparison import Result
from comix_pl.reports.details import Details
from comix_pl.reports.plots import curves_svg
from comix_pl.runs import PREDICTORS, Run
from comix_pl.text.labels import LABEL_SEPARATOR
from comix_pl.text.words import bare_words
from comix_pl.types import JsonObject

_EXAMPLES = 12
Groups = Mapping[str, Sequence[Result]]
# Words, each with whether it is marked.
Marked = list[tuple[str, bool]]


def render(groups: Groups, metric: str | None = None) -> str:
    summary = comparison.compare(groups, metric)
    environment = Environment(loader=PackageLoader(__package__, ""), autoescape=True)
    return environment.get_template("page.html").render(
        title=comparison.title(summary),
        summary=summary,
        warning=SAMPLE_WARNING if summary["data"] == SAMPLE else "",
        columns=comparison.COLUMNS,
        rows=map(comparison.cells, summary["rows"]),
        curves=list(_curves(groups, summary["metric"])),
        groups=groups,
        outputs=list(_outputs(groups)),
        mistakes=_mistakes(groups),
        attention=_attention(groups),
    )


def _steps(groups: Groups) -> Iterator[tuple[str, Run, Details]]:
    """Each step that led to a model, with what its folder holds if it is still there."""
    for name, results in groups.items():
        for result in results:
            for step in result.run.lineage:
                beside = result.folder.resolve().with_name(step.id)
                folder = result.folder if step is result.run else beside
                yield name, step, Details.load(folder, step, result.inputs.store)


def _curves(groups: Groups, metric: str) -> Iterator[tuple[str, str]]:
    """A picture for each stage; a stage's second pass has its own."""
    stages: dict[str, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for name, step, details in _steps(groups):
        passes = [earlier.stage for earlier in step.lineage].count(step.stage)
        checked = f"val/{metric}" if f"val/{metric}" in details.curves else "val/loss"
        for score in ("train/loss", checked) if "train/loss" in details.curves else ():
            if points := details.curves.get(score):
                stage = f"{step.stage}, pass {passes}" if passes > 1 else step.stage
                stages[stage][score][name].append(points)
    for stage, panels in stages.items():
        yield stage, base64.b64encode(curves_svg(panels, list(groups))).decode()


def _mistakes(groups: Groups) -> JsonObject | None:
    """Those of the last chain's first seed."""
    name, [result, *_] = list(groups.items())[-1]
    if not TASKS[result.inputs.task].has_labels:
        return None
    found = breakdown(result.outputs, result.inputs.splits.test, result.details.confidences)
    return found | {"chain": name, "predictor": PREDICTORS[result.run.predictor]}


def _attention(groups: Groups) -> JsonObject | None:
    maps = (details.attention | {"id": step.id} for _, step, details in _steps(groups))
    return next((found for found in maps if "weights" in found), None)


def _outputs(groups: Groups) -> Iterator[list[tuple[str, Marked]]]:
    """For evenly spaced test examples: the input, the reference, and each chain's first seed."""
    inputs = next(iter(groups.values()))[0].inputs
    splits, marks_english = (
        inputs.splits,
        TASKS[inputs.task].is_parallel and not inputs.pair.writes_english,
    )
    homographs = _homographs(splits.train)
    for number in range(0, len(splits.test), max(len(splits.test) // _EXAMPLES, 1))[:_EXAMPLES]:
        example = splits.test[number]
        source, reference = _sides(example)
        english = set(bare_words(source)) - homographs if marks_english else set()
        outputs = [(name, results[0].outputs[number]) for name, results in groups.items()]
        yield [
            ("input", _marked(source, set())),
            *(
                (name, _marked(_text(example, output), english))
                for name, output in [("reference", reference), *outputs]
            ),
        ]


def _sides(example: Example) -> tuple[str, Sequence[str]]:
    match example:
        case Translation():
            return example.source, example.target
        case Tokens():
            return example.text, example.tags
        case Question():
            return example.question, " | ".join(dict.fromkeys(a.text for a in example.answers))
        case Inference():
            return f"{example.premise} → {example.hypothesis}", example.label
    return example.text, example.label


def _text(example: Example, output: Sequence[str]) -> str:
    if not isinstance(example, Tokens):
        return output if isinstance(output, str) else LABEL_SEPARATOR.join(output)
    pairs = zip(example.tokens, output, strict=True)
    return " ".join(word if tag == "O" else f"{word}/{tag}" for word, tag in pairs)


def _marked(text: str, english: set[str]) -> Marked:
    return [(word, not english.isdisjoint(bare_words(word))) for word in text.split()]


def _homographs(examples: Sequence[Example]) -> set[str]:
    """Words such as "to" and "me", which targets mostly have without their sources having them."""
    balance: Counter[str] = Counter()
    for example in examples:
        if isinstance(example, Translation):
            source = set(bare_words(example.source))
            for word in bare_words(example.target):
                balance[word] += -1 if word in source else 1
    return set(+balance)
