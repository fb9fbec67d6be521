"""The Makefile, with a stand-in for comix that records what it is given."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from places import ROOT

MAKEFILE = ROOT / "Makefile"
RECORDER = "import json, os, sys; print(json.dumps([*sys.argv[1:], os.environ['COMIX_ARGS']]))"


@pytest.fixture
def make(write):
    write(".venv/bin/comix", f"#!{sys.executable}\n{RECORDER}\n").chmod(0o755)

    def make(*arguments):
        command = ["make", "-s", "-f", MAKEFILE, "-o", ".venv/.installed", *arguments]
        printed = subprocess.check_output(command, text=True, env={"PATH": os.environ["PATH"]})
        return [json.loads(line) for line in printed.splitlines()]

    return make


@pytest.mark.parametrize(
    ("target", "stage"),
    [
        ("pretrain-dkga", "dkga"),
        ("pretrain-wsg", "wsg"),
        ("phonetic-init", "phonetic"),
        ("intermediate", "intermediate"),
        ("multitask", "multitask"),
        ("finetune", "finetune"),
        ("demo", "finetune"),
    ],
)
def test_a_target_runs_the_chain_as_far_as_its_stage_in_one_process(make, target, stage):
    assert make(target) == [["chain", "default", "--seed=1", f"--until={stage}", ""]]


def test_variables_stay_text(make):
    text = 'my डेटा/it\'s "x" $(shell touch ran) `touch ran`; *'
    [call] = make("pretrain-dkga", f"DATA={text}", f"ARGS={text}")
    assert f"--data={text}" in call
    assert call[-1] == text
    assert not Path("ran").exists()


def test_compare_and_sweep_get_their_lists_whole(make):
    [compare] = make("compare", "CHAINS=none dkga,wsg", "SEEDS=1 2")
    [sweep] = make("sweep", "GRID=model.lr=1,2 data.tokens=3,4")
    assert (compare[1], compare[-2]) == ("none dkga,wsg", "--seeds=1 2")
    assert sweep[:3] == ["sweep", "default", "--grid=model.lr=1,2 data.tokens=3,4"]


@pytest.mark.parametrize("variable", ["data=my.csv", "DATASET=my.csv"])
def test_an_unknown_variable_stops_make(make, capfd, variable):
    with pytest.raises(subprocess.CalledProcessError):
        make("finetune", variable)
    assert f"unknown variable {variable.split('=')[0]}" in capfd.readouterr().err
    assert make("pretrain-dkga", "WANDB_MODE=disabled")


def test_a_target_that_is_named_before_another_is_made_too(make):
    first, last = make("pretrain-dkga", "finetune")
    assert (first[-3:-1], last[-2]) == (["--until=dkga", "--not-last"], "--until=finetune")


def test_too_old_a_python_is_refused_before_any_environment_is_made(write):
    write("old-python", "#!/bin/sh\nexit 1\n").chmod(0o755)
    for name in ("requirements.txt", "pyproject.toml"):
        write(name, "")
    command = ["make", "-s", "-f", MAKEFILE, "setup", "PYTHON=./old-python"]
    result = subprocess.run(
        command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]}
    )
    assert "Python 3.11 or later" in result.stderr and not Path(".venv").exists()
