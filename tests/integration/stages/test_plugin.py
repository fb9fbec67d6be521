"""A stage from another package, found through its entry point."""

import sys
from pathlib import Path

from comix_pl.runs import Run

FILES = {
    "shout-1.dist-info/METADATA": "Name: shout\nVersion: 1\n",
    "shout-1.dist-info/entry_points.txt": "[comix_pl.stages]\nshout = shout:STAGE\n",
    "shout/sample.yaml": "data: {tokens: 300}",
    "shout/__init__.py": """
from dataclasses import dataclass
from comix_pl.chain.settings import DataOptions, ModelOptions, option
from comix_pl.chain.stages import Stage

@dataclass(frozen=True)
class ShoutOptions(DataOptions):
    mark: str = option("!", "What ends each text.")

STAGE = Stage(__name__, "ShoutModule", "ShoutData", ModelOptions, ShoutOptions, uses="task")
""",
    "shout/module.py": "from comix_pl.training.module import StageModule as ShoutModule",
    "shout/datamodule.py": """
from dataclasses import replace
from comix_pl.training.data.supervised import TaskData

class ShoutData(TaskData):
    @property
    def examples(self):
        return [
            [replace(e, target=e.source.upper() + self.options.mark) for e in part]
            for part in super().examples
        ]
""",
}


def test_a_plug_in_stage_joins_a_chain(comix, backbone, write, monkeypatch):
    for name, text in FILES.items():
        write(f"site/{name}", text)
    monkeypatch.syspath_prepend(Path("site").absolute())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    command = "chain", "shout,finetune", f"--backbone={backbone()}", "--data.tokens=300"
    losses = set()
    for mark in ("wah", "arre yaar"):
        assert comix(*command, "--model.beams=1", f"--shout.data.mark={mark}").status == 0
        parent = Run.load(Path("runs/latest")).parent
        assert (parent["stage"], parent["settings"]["data"]["mark"]) == ("shout", mark)
        losses.add(parent["scores"]["val/loss"])
    assert len(losses) == 2
