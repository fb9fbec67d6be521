"""Killed processes, full disks, damaged folders and absent servers."""

import json
import os
import re
import resource
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from places import ROOT
from safetensors.torch import load_file, save_file
from warm import Python

from comix_pl.runs import Run

QUICK = ["--data.tokens=3000", "--data.batch_tokens=300", "--trainer.checkpoint_minutes=0"]

# Runs the command once for each fault, in a child that signals itself at the nth call of a
# function. Forking spares each child the imports. Prints the exit statuses.
KILLER = """
import json, os, signal, sys
import torch
from comix_pl.cli import main
from comix_pl.training import folders
from comix_pl.training.trainers import Progress
from comix_pl.training.module import StageModule

PLACES = {
    "step": (Progress, "on_train_batch_end"),
    "validation": (StageModule, "validation_step"),
    "checkpoint": (torch, "save"),
    "test": (StageModule, "on_test_end"),
    "folder": (folders, "write_generated"),
}
arguments, statuses = json.loads(sys.argv[1]), []
for name, place, nth in json.loads(sys.argv[2]):
    if not (child := os.fork()):
        owner, function = PLACES[place]
        original, calls = getattr(owner, function), []

        def fatal(*given, **named):
            result = original(*given, **named)
            calls.append(None)
            if len(calls) == nth:
                if place == "checkpoint":
                    given[1].truncate(100)
                os.kill(os.getpid(), getattr(signal, name))
            return result

        signal.signal(signal.SIGINT, signal.default_int_handler)
        setattr(owner, function, fatal)
        sys.exit(main(arguments))
    statuses.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
print(json.dumps(statuses))
"""


def kill(arguments, faults):
    result = Python("-c", KILLER, json.dumps(arguments), json.dumps(faults)).success()
    assert "Traceback" not in result.stderr
    assert 0 not in json.loads(result.stdout)
    return result.stderr


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def small(write):
    """A translation set that is quick to score."""
    rows = (ROOT / "data/sample/translation/train.tsv").read_text("utf-8")
    return f"--data={write('my डेटा/pairs (1).tsv', chr(10).join(rows.splitlines()[:50]))}"


@pytest.mark.parametrize(
    ("stage", "kind"),
    [
        *((stage, "bart") for stage in ("dkga", "wsg", "finetune")),
        *((stage, "bert") for stage in ("phonetic", "mlm", "intermediate", "multitask")),
    ],
)
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(chain, backbone, small, stage, kind):
    options = [
        "--profile=sample",
        *QUICK,
        small if kind == "bart" else "--task=nli",
        f"--backbone={backbone(kind)}",
    ]
    faults = [
        ("SIGKILL", "step", 3),
        ("SIGINT", "step", 2),
        ("SIGTERM", "step", 1),
        ("SIGKILL", "checkpoint", 1),
        ("SIGTERM", "validation", 1),
        ("SIGKILL", "folder", 1),
    ]
    if stage != "finetune":  # the others differ only in the state that they restore
        del faults[1:4]
    log = kill(["chain", stage, *options, "--runs=मेरे runs"], faults)
    assert log.count("resuming") >= len(faults) - 2
    assert [path.name for path in Path("मेरे runs").iterdir()] == [".unfinished"]
    resumed = chain(stage, *options, "--runs=मेरे runs")
    assert "resuming" in chain.log
    unbroken = chain(stage, *options)
    weights = ((folder / "model.safetensors").read_bytes() for folder in (resumed, unbroken))
    assert len(set(weights)) == 1
    first, second = Run.load(resumed), Run.load(unbroken)
    assert (first.scores, first.cost["tokens"]) == (second.scores, second.cost["tokens"])
    assert not any(contents("मेरे runs/.unfinished").values())


@pytest.mark.parametrize(
    ("place", "rule"),
    [("validation", []), ("test", []), ("folder", []), ("test", ["--model.stop_loss=9"])],
)
def test_sigterm_after_a_step_costs_one_step_at_most(chain, backbone, logged, place, rule):
    options = ["--task=nli", "--data.batch_size=2", "--data.tokens=2500", *rule]
    options += [f"--data.validations={int(not rule)}", f"--backbone={backbone('bert')}"]
    kill(["chain", "finetune", *options], [("SIGTERM", place, 1)])
    [checkpoint] = Path("runs/.unfinished").rglob("resume.ckpt")
    state = torch.load(checkpoint)
    state["callbacks"]["Meter"]["elapsed"] += 600
    torch.save(state, checkpoint)
    resumed = chain("finetune", *options)
    assert len(logged) == int(not rule)
    assert Run.load(resumed).cost["seconds"] > 600
    unbroken = chain("finetune", *options, "--runs=unbroken")
    assert Run.load(resumed).files == Run.load(unbroken).files


@pytest.fixture
def with_wandb(monkeypatch):
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR", "NETRC"):
        monkeypatch.setenv(name, str(Path(name).absolute()))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_MODE", "offline")


def test_sigterm_saves_at_once_and_the_wandb_run_goes_on(backbone, with_wandb):
    arguments = ["chain", "dkga", *QUICK[:2], f"--backbone={backbone()}"]
    assert "resuming" in kill(arguments, [("SIGTERM", "step", 2), ("SIGINT", "step", 1)])
    [work] = (path for path in Path("runs/.unfinished").iterdir() if path.is_dir())
    first, second = (file.name for file in Path("runs/wandb").glob("offline-*/*.wandb"))
    assert first == second and work.name in first


@pytest.fixture
def nowhere():
    """A loopback address at which nothing answers."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


def command(*arguments, **variables):
    return subprocess.run(
        [sys.executable, "-m", "comix_pl.cli", *map(str, arguments)],
        env=os.environ | {"no_proxy": "127.0.0.1"} | variables,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )


def test_wandb_out_of_reach_logs_offline(backbone, with_wandb, nowhere):
    server = {"WANDB_MODE": "online", "WANDB_BASE_URL": nowhere, "WANDB_API_KEY": "0" * 40}
    arguments = "chain", "dkga", *QUICK, f"--backbone={backbone()}"
    result = command(*arguments, **server, WANDB_INIT_TIMEOUT="2")
    assert result.returncode == 0, result.stderr
    assert "failed to start online" in result.stderr and "wandb sync" in result.stderr
    assert len(list(Path("runs/wandb").glob("offline-run-*"))) == 1


def test_wandb_failing_on_the_way_is_one_warning(chain, monkeypatch):
    monkeypatch.setattr("lightning.pytorch.loggers.WandbLogger.log_metrics", lambda *_, **__: 1 / 0)
    chain("dkga", *QUICK)
    assert chain.log.count("W&B failed") == 1


def test_a_backbone_out_of_reach_is_one_message(nowhere):
    hub = {"HF_ENDPOINT": nowhere, "HF_HOME": "hub", "HF_HUB_OFFLINE": "0"}
    result = command("chain", "dkga", **hub)
    assert result.returncode == 1
    assert "cannot open the model facebook/bart-base" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("minutes", [0, 5])
def test_a_disk_that_fills_up_loses_nothing(chain, minutes):
    """With 0 a checkpoint meets the limit, and with 5 the model folder does."""
    parent = chain("dkga", *QUICK)
    before, limits = contents(parent), resource.getrlimit(resource.RLIMIT_FSIZE)
    options = "--from", parent, *QUICK, f"--trainer.checkpoint_minutes={minutes}"
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        result = chain("wsg", *options, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot write" in result.err and os.strerror(27) in result.err
    assert contents(parent) == before
    assert not any(contents("runs/.unfinished").values())
    assert not list(Path("runs").glob("wsg-*"))
    chain("wsg", *options)


def test_a_disk_without_room_is_refused_before_training(chain, logged, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert "GB free" in chain("dkga", *QUICK, status=1).err
    assert not logged


def test_a_damaged_checkpoint_is_named(chain, write):
    folder = chain("dkga", *QUICK)
    shutil.rmtree(folder)
    write(f"runs/.unfinished/{folder.name}/resume.ckpt", "")
    assert "resume.ckpt is damaged" in chain("dkga", *QUICK, status=1).err


@pytest.mark.parametrize("kind", ["bart", "bert"])
def test_any_damage_to_a_model_folder_is_a_message(chain, comix, write, small, kind):
    task = small if kind == "bart" else "--task=sentiment"
    whole = chain("phonetic,finetune", task, "--1.data.tokens=0", "--data.tokens=300", kind=kind)
    texts = write("in.txt", "Sit here.")
    expected = comix("predict", whole, texts).out

    def drop_a_weight(path):
        save_file(dict(sorted(load_file(path).items())[:-1]), path)

    def cut_short(path):
        os.truncate(path, path.stat().st_size // 2)

    damages = [(file.name, how) for file in whole.iterdir() for how in (Path.unlink, cut_short)]
    for name, damage in [*damages, ("model.safetensors", drop_a_weight)]:
        shutil.rmtree("copy", ignore_errors=True)
        damage(shutil.copytree(whole, Path("copy")) / name)
        result = comix("predict", "copy", texts)
        harmless = name in ("README.md", "details.json", "mlm_head.safetensors")
        assert (harmless and result.out == expected) or "error: " in result.err, (name, damage)
        assert result.status == 0 or re.search(
            "copy(/run.json)? is (damaged|not a comix)", result.err
        )


def test_a_backbone_of_the_wrong_family_is_refused_before_any_work(chain):
    assert "is a bert model" in chain("default", kind="bert", status=1).err
    assert not list(Path("data").rglob("*.arrow"))
