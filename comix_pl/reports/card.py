"""The model card: a model folder's README.md."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from comix_pl.corpora.catalogue import catalogue
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING, SAMPLES
from comix_pl.runs import PREDICTORS, Run
from comix_pl.tasks.table import TASKS

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#:@]")


def write_card(folder: Path, run: Run) -> None:
    (folder / "README.md").write_text("\n\n".join(_sections(run)) + "\n", encoding="utf-8")


def _sections(run: Run) -> Iterator[str]:
    header = {
        "library_name": "transformers" if run.has_transformer else "comix-pl",
        "language": run.pair.split("-"),
        "tags": ["code-mixed"],
    }
    header |= {"pipeline_tag": TASKS[run.task].pipeline} if run.task else {}
    yield f"---\n{yaml.safe_dump(header)}---"
    yield f"# {_text(run.id)}"
    start = f" from {_text(run.backbone)}" * run.has_transformer
    origin = f"{run.pair} text, trained{start} with comix-pl"
    if run.task:
        way = ", into English," * (run.direction == "to-english")
        yield f"A model for the task {run.task}{way} on {origin}."
        yield "```python\nimport comix_pl\n\ncomix_pl.load(folder).predict(inputs)\n```"
        if any(name.startswith("baseline/") for name in run.scores):
            yield f"It predicts with {PREDICTORS[run.predictor]}. " + (
                "`transformers` opens the transformer alone. That leaves out the linear model, "
                "the calibration and the preparation of text. `transformer/*` below are the "
                "scores without the linear model."
                if run.has_transformer
                else "There is no transformer, so only comix-pl opens the folder."
            )
    else:
        yield f"A model of {origin}. Fine-tune it with `make finetune FROM=folder`."

    steps = run.lineage
    names = dict.fromkeys(name for step in steps for name in step.sets)
    yield "## Scores"
    yield "Any choices were made on `val`, and `test` is other data. `run.json` has the signatures."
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
