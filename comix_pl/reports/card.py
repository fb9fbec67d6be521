"""The model card: a model folder's README.md."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING, SAMPLES, is_public
from comix_pl.examples import Inference, Question
from comix_pl.prediction.runtimes.exported import Export
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import PREDICTORS, Run
from comix_pl.text.pairs import DEFAULT_PAIR

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#:@]")


def write_card(folder: Path, run: Run, export: Export | None = None) -> None:
    (folder / "README.md").write_text(card(run, export), encoding="utf-8")


def card(run: Run, export: Export | None) -> str:
    return "\n\n".join(_sections(run, export)) + "\n"


def _metadata(run: Run, names: Iterable[str]) -> str:
    """What the Hub shows and searches by. The user's own sets go without their paths."""
    from huggingface_hub import EvalResult, ModelCardData

    public = [name for name in names if is_public(name)]
    data = run.inputs["data"] if run.inputs["data"] in public else "private"
    pipeline = TASKS[run.task].pipeline if run.task else None
    results = [
        EvalResult(pipeline, data, data, name[5:], round(value, 2), dataset_split="test")
        for name, value in run.scores.items()
        if pipeline and name.startswith("test/")
    ]
    is_stock = run.has_transformer and not run.is_export
    is_named = re.fullmatch(r"\w[\w.-]*/[\w.-]+", run.backbone) and not Path(run.backbone).exists()
    return ModelCardData(
        model_name=run.id,
        language=run.pair.split("-"),
        library_name="transformers" if is_stock else "comix-pl",
        pipeline_tag=pipeline,
        tags=["code-mixed", "comix-pl"],
        base_model=run.backbone if is_named else None,
        datasets=public or None,
        metrics=[own.metric_type for own in results] or None,
        eval_results=results or None,
        data_licenses={name: _terms(name)[1] for name in public} or None,
    ).to_yaml()


def _sections(run: Run, export: Export | None) -> Iterator[str]:
    steps = run.lineage
    names = dict.fromkeys(name for step in steps for name in step.sets)
    yield f"---\n{_metadata(run, names)}\n---"
    yield f"# {_text(run.id)}"
    start = f" from {_text(run.backbone)}" * run.has_transformer
    origin = f"{run.pair} text, trained{start} with comix-pl"
    if run.task:
        way = ", into English," * (run.direction == "to-english")
        yield f"A model for the task {run.task}{way} on {origin}."
        yield "Open it by its folder, as here from inside it, or by its name on the Hub:"
        inputs = json.dumps([_example(run)])
        yield f'```python\nimport comix_pl\n\nprint(comix_pl.load(".").predict({inputs}))\n```'
        if export:
            yield f"This is its export, in {export.precision}, for {export.runtime}."
            if "agreement" in (check := export.check):
                line = "It gives the original's answer for {agreement:.1f}% of {texts} texts."
                yield line.format(**check)
            if "metric" in check:
                line = "On {examples} examples: {metric} {export:.2f}, the original's {model:.2f}."
                yield line.format(**check | {"metric": _text(check["metric"])})
            yield "The scores below are the original's."
        elif any(name.startswith("baseline/") for name in run.scores):
            yield f"It predicts with {PREDICTORS[run.predictor]}. " + (
                "`transformers` opens the transformer alone. That leaves out the linear model, "
                "the calibration and the preparation of text. `transformer/*` below are the "
                "scores without the linear model."
                if run.has_transformer
                else "There is no transformer, so only comix-pl opens the folder."
            )
    else:
        yield f"A model of {origin}. Fine-tune it with `make finetune FROM=folder`."

    yield "## Scores"
    yield "Any choices were made on `val`, and `test` is other data. `run.json` has the signatures."
    if run.refitted:
        yield run.refit_note
    if SAMPLE in names:
        yield SAMPLE_WARNING
    yield _table(["Score", "Value"], ([name, f"{value:.2f}"] for name, value in run.scores.items()))
    yield "## Data"
    yield "The licences of the backbone and of these sets bear on how the model may be used."
    yield _table(["Set", "Credit", "Licence"], ([name, *_terms(name)] for name in names))
    yield "## Lineage"
    yield _table(
        ["Step", "Folder", "Data", "Tokens", "Seed"],
        (
            [s.chain.split(",")[-1], s.id, ", ".join(s.sets), s.cost["tokens"], s.seed]
            for s in steps
        ),
    )


def _example(run: Run) -> str | list[str]:
    """A model-written input for the task, since the training texts may be private."""
    if run.direction == "to-english":
        return "Mera order nahi aaya." if run.pair == DEFAULT_PAIR else "..."
    text, has_two = "My order has not come.", TASKS[str(run.task)].example in (Inference, Question)
    return ["What has not come?", text][:: 1 if run.task == "qa" else -1] if has_two else text


def _terms(name: str) -> list[str]:
    if entry := catalogue().sets.get(name):
        return [entry.credit, entry.licence]
    if name in SAMPLES:
        return ["model-written, for comix-pl", "MIT"]
    return ["supplied by the trainer", "not known"]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """Names and paths are the user's, and must not become markup."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
