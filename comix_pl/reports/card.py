"""Write the model card: a model folder's README.md, with the metadata that the Hub reads."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import BUNDLED, SAMPLE, SAMPLE_WARNING, is_public
from comix_pl.examples import Inference, Question
from comix_pl.prediction.runtimes.exported import Export
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import PREDICTORS, SYNTHETIC_NOTE, Run
from comix_pl.text.pairs import DEFAULT_PAIR

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#:@]")  # the characters that Markdown may act on
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


def write_card(folder: Path, run: Run, export: Export | None = None) -> None:
    """Write the card into a model's folder. `export` has the settings of an exported model."""
    (folder / "README.md").write_text(card(run, export), encoding="utf-8")


def card(run: Run, export: Export | None) -> str:
    """Return the card's text, for the model or, with `export`, for its export."""
    set_names = list(dict.fromkeys(name for step in run.lineage for name in step.sets))
    paragraphs = [
        f"---\n{_metadata(run, set_names)}\n---",
        *_introduction(run, export),
        *_scores_section(run, set_names),
        *_data_section(set_names),
        *_lineage_section(run),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _metadata(run: Run, set_names: Iterable[str]) -> str:
    """The YAML that the Hub shows and searches by. The paths of the user's sets are left out."""
    from huggingface_hub import EvalResult, ModelCardData

    public = [name for name in set_names if is_public(name)]
    data = run.inputs["data"] if run.inputs["data"] in public else "private"
    pipeline = TASKS[run.task].pipeline if run.task else None
    results = [
        EvalResult(
            task_type=pipeline,
            dataset_type=data,
            dataset_name=data,
            metric_type=name.removeprefix("test/"),
            metric_value=round(value, 2),
            dataset_split="test",
        )
        for name, value in run.scores.items()
        if pipeline and name.startswith("test/")
    ]
    opens_in_transformers = run.has_transformer and not run.is_export
    is_from_hub = _HUB_NAME.fullmatch(run.backbone) and not Path(run.backbone).exists()
    return ModelCardData(
        model_name=run.id,
        language=run.pair.split("-"),
        library_name="transformers" if opens_in_transformers else "comix-pl",
        pipeline_tag=pipeline,
        tags=["code-mixed", "comix-pl"],
        base_model=run.backbone if is_from_hub else None,
        datasets=public or None,
        metrics=[result.metric_type for result in results] or None,
        eval_results=results or None,
        data_licenses={name: _credit_and_licence(name)[1] for name in public} or None,
    ).to_yaml()


def _introduction(run: Run, export: Export | None) -> Iterator[str]:
    """Yield the title, and paragraphs on what the model is and how to use it."""
    yield f"# {_escape(run.id)}"
    start = f" from {_escape(run.backbone)}" if run.has_transformer else ""
    origin = f"{run.pair} text, trained{start} with comix-pl"
    if not run.task:
        yield f"A model of {origin}. Fine-tune it with `make finetune FROM=folder`."
        return
    direction = ", into English," if run.direction == "to-english" else ""
    yield f"A model for the task {run.task}{direction} on {origin}."
    yield "Open it by its folder, as here from inside it, or by its name on the Hub:"
    inputs = json.dumps([_example_input(run)])
    yield f'```python\nimport comix_pl\n\nprint(comix_pl.load(".").predict({inputs}))\n```'
    if export:
        yield from _export_paragraphs(export)
    elif any(name.startswith("baseline/") for name in run.scores):
        if run.has_transformer:
            note = (
                "`transformers` opens the transformer alone. That leaves out the linear model, "
                "the calibration and the preparation of text. `transformer/*` below are the "
                "scores without the linear model."
            )
        else:
            note = "There is no transformer, so only comix-pl opens the folder."
        yield f"It predicts with {PREDICTORS[run.predictor]}. {note}"


def _export_paragraphs(export: Export) -> Iterator[str]:
    yield f"This is its export, in {export.precision}, for {export.runtime}."
    check = export.check
    if "agreement" in check:
        yield "It gives the original's answer for {agreement:.1f}% of {texts} texts.".format(
            **check
        )
    if "metric" in check:
        line = "On {examples} examples: {metric} {export:.2f}, the original's {model:.2f}."
        yield line.format(**check | {"metric": _escape(check["metric"])})
    yield "The scores below are the original's."


def _scores_section(run: Run, set_names: Sequence[str]) -> Iterator[str]:
    yield "## Scores"
    yield "Any choices were made on `val`, and `test` is other data. `run.json` has the signatures."
    if any(name.startswith("synthetic/") for name in run.scores):
        yield SYNTHETIC_NOTE
    if run.refitted:
        yield run.refit_note
    if SAMPLE in set_names:
        yield SAMPLE_WARNING
    yield _table(["Score", "Value"], ([name, f"{value:.2f}"] for name, value in run.scores.items()))


def _data_section(set_names: Sequence[str]) -> Iterator[str]:
    yield "## Data"
    yield "The licences of the backbone and of these sets bear on how the model may be used."
    rows = ([name, *_credit_and_licence(name)] for name in set_names)
    yield _table(["Set", "Credit", "Licence"], rows)


def _lineage_section(run: Run) -> Iterator[str]:
    yield "## Lineage"
    rows = (
        [step.chain.split(",")[-1], step.id, ", ".join(step.sets), step.cost["tokens"], step.seed]
        for step in run.lineage
    )
    yield _table(["Step", "Folder", "Data", "Tokens", "Seed"], rows)


def _example_input(run: Run) -> str | list[str]:
    """A model-written input for the task, since the training texts may be private."""
    if run.direction == "to-english":
        return "Mera order nahi aaya." if run.pair == DEFAULT_PAIR else "..."
    text = "My order has not come."
    if TASKS[str(run.task)].example not in (Inference, Question):
        return text
    question = "What has not come?"
    return [question, text] if run.task == "qa" else [text, question]


def _credit_and_licence(set_name: str) -> tuple[str, str]:
    if entry := catalogue().sets.get(set_name):
        return entry.credit, entry.licence
    if set_name in BUNDLED:
        return "model-written, for comix-pl", "MIT"
    return "supplied by the trainer", "not known"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header)]
    for row in rows:
        lines.append([_escape(cell) for cell in row])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escape(value: object) -> str:
    """Write a value on one line, as plain text: a user's names and paths must not become markup."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
