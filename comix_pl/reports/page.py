"""Render the report: one HTML page, from the template `page.html`, that loads nothing else."""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from jinja2 import Environment, PackageLoader

from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.examples import Example, Inference, Question, Tokens, Translation, texts_of
from comix_pl.metrics.meaning import describe_faults, meaning_scores, worst_translations
from comix_pl.metrics.mistakes import breakdown
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports import comparison
from comix_pl.reports.comparison import Result
from comix_pl.reports.details import Details
from comix_pl.reports.plots import curves_svg
from comix_pl.runs import PREDICTORS, Run
from comix_pl.text.labels import LABEL_SEPARATOR
from comix_pl.text.meaning import Meaning
from comix_pl.text.words import bare_words
from comix_pl.types import JsonObject

_SHOWN_EXAMPLES = 12

# By name, the models that differ only in seed.
Groups = Mapping[str, Sequence[Result]]
# Words, each with whether it is marked.
Marked = list[tuple[str, bool]]
# For each group's name, a curve for each seed.
_Curves = dict[str, list[list[list[float]]]]


def render(groups: Groups, metric: str | None = None) -> str:
    """Return the page's HTML.

    Args:
        groups: The models to show. Gains are measured from the first group.
        metric: The score to compare, or None for the task's main score.
    """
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
        mistakes=list(_mistakes(groups, summary)),
        attention=_attention(groups),
        lineage=_lineage,
    )


def _steps(groups: Groups) -> Iterator[tuple[str, Run, Details]]:
    """Yield each step that led to a model: its group's name, its record, and its details.

    An earlier step's folder is looked for beside the model's. Its details are empty if it is gone.
    """
    for name, results in groups.items():
        for result in results:
            for step in result.run.lineage:
                beside = result.folder.resolve().with_name(step.id)
                folder = result.folder if step is result.run else beside
                yield name, step, Details.load(folder, step, result.inputs.store)


def _curves(groups: Groups, metric: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a title for each stage, and a base64 SVG for each of its panels by their titles.

    One has the training loss, and one validation: the metric if the stage has that, and otherwise
    the loss. A stage's second pass is drawn apart.
    """
    panels_by_title: dict[str, dict[str, _Curves]] = defaultdict(dict)
    for name, step, details in _steps(groups):
        if "train/loss" not in details.curves:
            continue
        passes = [earlier.stage for earlier in step.lineage].count(step.stage)
        title = f"{step.stage}, pass {passes}" if passes > 1 else step.stage
        validation = f"val/{metric}" if f"val/{metric}" in details.curves else "val/loss"
        has_linear_part = any(score.startswith("baseline/") for score in step.scores)
        for score in ("train/loss", validation):
            if points := details.curves.get(score):
                heading = f"{score}, of the transformer alone" if has_linear_part else score
                panel = panels_by_title[title].setdefault(heading, {})
                panel.setdefault(name, []).append(points)
    for title, panels in panels_by_title.items():
        svgs = {name: curves_svg(name, lines, list(groups)) for name, lines in panels.items()}
        yield title, {name: base64.b64encode(svg).decode() for name, svg in svgs.items()}


def _mistakes(groups: Groups, summary: JsonObject) -> Iterator[JsonObject]:
    """Yield where each group's first seed goes wrong, the best group by validation first."""
    for row in sorted(summary["rows"], key=lambda row: -(row["validation"] or 0)):
        result = groups[row["chain"]][0]
        task = TASKS[result.inputs.task]
        test = result.inputs.splits.test
        about = {"chain": row["chain"], "seed": result.run.seed}
        if task.has_labels:
            tables = breakdown(result.outputs, test, result.details.confidences)
            yield about | tables | {"predictor": PREDICTORS[result.run.predictor]}
        elif task.is_parallel:
            outputs = list(map(str, result.outputs))
            sources = [texts_of(example)[0] for example in test]
            meaning = Meaning(result.inputs.pair)
            worst = worst_translations(outputs, sources, meaning)
            yield about | {
                "meaning": meaning_scores(outputs, sources, meaning),
                "worst": [entry | {"faults": describe_faults(entry)} for entry in worst],
            }


def _lineage(run: Run) -> Iterator[list[str]]:
    """Yield a row for each step that led to a model."""
    for step in run.lineage:
        cost = step.cost
        yield [
            step.chain.split(",")[-1],
            step.id,
            ", ".join(step.sets),
            f"{cost['tokens']:,}",
            f"{cost['seconds'] / 60:.1f}",
            f"{cost['hardware']}, {cost['precision']}",
        ]


def _attention(groups: Groups) -> JsonObject | None:
    """Find the first step that has a map of guided attention, and return that with its id."""
    for _, step, details in _steps(groups):
        if "weights" in details.attention:
            return details.attention | {"id": step.id}
    return None


def _outputs(groups: Groups) -> Iterator[list[tuple[str, Marked]]]:
    """Yield evenly spaced test examples, each as rows with a heading.

    The rows are the input, the reference, and the output of each group's first seed. In a
    translation into mixed text, the words that stay in English are marked.
    """
    inputs = next(iter(groups.values()))[0].inputs
    test = inputs.splits.test
    marks_english = TASKS[inputs.task].is_parallel and not inputs.pair.writes_english
    homographs = _homographs(inputs.splits.train)
    spacing = max(len(test) // _SHOWN_EXAMPLES, 1)
    for number in range(0, len(test), spacing)[:_SHOWN_EXAMPLES]:
        example = test[number]
        source, reference = _input_and_reference(example)
        english = set(bare_words(source)) - homographs if marks_english else set()
        outputs = [(name, results[0].outputs[number]) for name, results in groups.items()]
        rows = [("input", _mark(source, english=set()))]
        for name, output in [("reference", reference), *outputs]:
            rows.append((name, _mark(_output_text(example, output), english)))
        yield rows


def _input_and_reference(example: Example) -> tuple[str, Sequence[str]]:
    match example:
        case Translation():
            return example.source, example.target
        case Tokens():
            return example.text, example.tags
        case Question():
            answers = dict.fromkeys(answer.text for answer in example.answers)
            return example.question, " | ".join(answers)
        case Inference():
            return f"{example.premise} → {example.hypothesis}", example.label
    return example.text, example.label


def _output_text(example: Example, output: Sequence[str]) -> str:
    """Write an output as text. A tagger's is the example's words, as word/TAG where tagged."""
    if not isinstance(example, Tokens):
        return output if isinstance(output, str) else LABEL_SEPARATOR.join(output)
    pairs = zip(example.tokens, output, strict=True)
    return " ".join(word if tag == "O" else f"{word}/{tag}" for word, tag in pairs)


def _mark(text: str, english: set[str]) -> Marked:
    return [(word, not english.isdisjoint(bare_words(word))) for word in text.split()]


def _homographs(examples: Sequence[Example]) -> set[str]:
    """Find the words, such as "to" and "me", that are not English although a source may have them.

    They are the words that a target more often has without its source having them than with.
    """
    balance: Counter[str] = Counter()
    for example in examples:
        if isinstance(example, Translation):
            source = set(bare_words(example.source))
            for word in bare_words(example.target):
                balance[word] += -1 if word in source else 1
    return {word for word, surplus in balance.items() if surplus > 0}
