"""Losses and defaults that must not move unnoticed. If one should, raise the stage's `revision`.

`PIN=1 pytest tests/integration/stages/test_pinned.py` writes them afresh.
"""

import json
import os
from pathlib import Path

import pytest
from places import FIXTURES

from comix_pl.runs import Run

PINNED = FIXTURES / "pinned"
EXACT = "model.dropout=0", "trainer.precision=32-true", "model.lr=1e-3", "data.tokens=1500"


def pinned(name, found):
    file = PINNED / f"{name}.json"
    if os.environ.get("PIN"):
        file.write_text(json.dumps(found, indent=1) + "\n")
    return json.loads(file.read_bytes())


@pytest.mark.parametrize(
    ("steps", "task", "kind"),
    [
        ("dkga,wsg", "translation", "bart"),
        ("dkga:mask", "translation", "mbart"),
        ("phonetic:gate,finetune", "translation", "bart"),
        ("dkga:soft,mlm:switch", "sentiment", "distilbert"),
        ("intermediate,multitask", "nli", "bert"),
        ("phonetic:nogate,dkga,finetune", "ner", "albert"),
        ("phonetic:nogate,finetune", "qa", "xlmr"),
    ],
)
def test_losses(chain, steps, task, kind):
    numbers = range(1, steps.count(",") + 2)
    options = [f"--{number}.{option}" for number in numbers for option in EXACT]
    options += ["--model.beams=1"] * steps.endswith("finetune")
    folder = chain(steps, f"--task={task}", *options, kind=kind)
    losses = []
    for run in Run.load(folder).lineage:
        curves = json.loads(Path("runs", run.id, "details.json").read_bytes())["curves"]
        losses += [loss for _, loss in curves["train/loss"][:3] + curves["val/loss"][-1:]]
    assert losses == pytest.approx(pinned(f"{task}-{kind}-{steps[:4]}", losses), abs=0.005)


@pytest.mark.parametrize("task", ["translation", "sentiment"])
def test_the_defaults_of_the_cpu_profile(comix, task):
    steps = "dkga,wsg,mt,finetune,phonetic,finetune" if task == "translation" else "dkga,finetune"
    sets = "--data=sample", "--parallel=sample", f"--lexicon={os.devnull}"
    printed = comix("chain", steps, "--profile=cpu", f"--task={task}", *sets, "--dry-run").out
    settings = [line.split() for line in printed.splitlines() if line.startswith("  --")]
    assert settings == pinned(f"defaults-{task}", settings) != []
