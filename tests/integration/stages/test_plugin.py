"""A stage from another package: the worked one of the docs, installed as they say."""

import re
import subprocess
import sys
from pathlib import Path

from places import ROOT

from comix_pl.runs import Run


def test_the_worked_stage_joins_a_chain(comix, backbone, write, monkeypatch):
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    files = re.findall(r"^`([\w/]+\.\w+)` .*?```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE)
    assert len(files) == 5
    for name, text in files:
        write(f"source/{name}", text)
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"
    pip = sys.executable, "-m", "pip", "install", "--quiet", "--target=site"
    subprocess.run([*pip, *offline, "./source"], check=True)
    monkeypatch.syspath_prepend(Path("site").absolute())
    command = "chain", "casual,finetune", f"--backbone={backbone()}", "--data.tokens=300"
    losses = set()
    for marks in (".", ".?"):
        assert comix(*command, "--model.beams=1", f"--casual.data.marks={marks}").status == 0
        parent = Run.load(Path("runs/latest")).parent
        settings = parent["settings"]["data"]
        assert (parent["stage"], settings["marks"], settings["tokens"]) == ("casual", marks, 2000)
        losses.add(parent["scores"]["val/loss"])
    assert len(losses) == 2
