"""What goes to W&B, and what stays on this machine. Nothing here reaches a server."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import wandb
from warm import Python

from comix_pl.reports.series import SERIES
from comix_pl.runs import Run
from comix_pl.training import tracking

SECRET = "zqxsecret"
QUICK = "--data.tokens=300", "--data.validations=1", "--model.beams=1"


@pytest.fixture
def home(monkeypatch):
    """A user who has told W&B nothing."""
    monkeypatch.delenv("WANDB_MODE")
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR", "NETRC"):
        monkeypatch.setenv(name, str(Path("wandb-home", name).absolute()))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    Path("wandb-home").mkdir()


@pytest.fixture
def own(write):
    rows = [f"open {SECRET} {n}\t{SECRET} {n} kholo" for n in range(30)]
    pairs = [f"shut {SECRET} {n}\t{SECRET} बंद {n}\tVERB NOUN NUM\tNOUN VERB NUM" for n in range(30)]
    parallel = write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *pairs]))
    return f"--data={write('my.tsv', chr(10).join(rows))}", f"--parallel={parallel}"


def holders(*folders):
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return {file.name for file in files if SECRET.encode() in file.read_bytes()}


def test_the_mode_is_what_wandb_s_own_commands_have_set(home):
    def mode_after(*command):
        subprocess.run([sys.executable, "-m", "wandb", *command], check=True, capture_output=True)
        script = "from comix_pl.training.tracking import mode; print(mode())"
        return Python("-c", script).success().stdout.strip()

    assert mode_after("online") == "offline"
    assert mode_after("login", "--no-verify", "0" * 40) == "online"
    assert mode_after("offline") == "offline"
    assert mode_after("disabled") == "disabled"


def test_a_user_s_texts_stay_out_of_wandb_and_of_model_folders(home, backbone, comix, own):
    budgets = [f"--{stage}.data.tokens=300" for stage in ("dkga", "wsg")]
    command = (
        "chain",
        "dkga,wsg,finetune",
        "--profile=sample",
        *own,
        *budgets,
        *QUICK,
        f"--backbone={backbone()}",
    )
    result = subprocess.run(
        [sys.executable, "-m", "comix_pl.cli", *command], capture_output=True, text=True, check=True
    )
    assert len(list(Path("runs/wandb").glob("offline-run-*"))) == 3
    assert not holders("runs", "wandb-home")
    assert SECRET in result.stdout
    result = comix("report")
    page = Path(result.out.strip()).read_text("utf-8")
    assert f"<th>{SECRET}</th>" in page and "predicts them again" not in result.err
    shutil.rmtree("data")
    assert SECRET in Path(comix("report").out.strip()).read_text("utf-8")


def test_texts_travel_only_on_request_and_not_on_to_a_child(chain, own, monkeypatch):
    tables = []
    monkeypatch.setattr(
        tracking.WandbLogger, "log_table", lambda _, *given, **__: tables.append(given)
    )
    parent = chain("finetune", *own, *QUICK, "--share-texts")
    assert holders(parent) >= {"run.json"} and SECRET in str(tables)
    child = chain("finetune", "--from", parent, "--data=sample", *QUICK)
    assert Run.load(child).samples and not holders(child)


def test_a_retrained_step_is_a_new_run_and_panels_keep_data_apart(chain, comix, own, monkeypatch):
    started, start = [], wandb.init

    def noting(**given):
        started.append(given)
        return start(**given)

    monkeypatch.setattr(wandb, "init", noting)
    for options in ([], ["--force"], ["--seed=2"], own):
        chain("finetune", *QUICK, *options)
    assert len({run["id"] for run in started}) == 4
    first, again, other_seed, other_data = (run["config"][SERIES] for run in started)
    assert first == again == other_seed != other_data
    printed = json.dumps(json.loads(comix("dashboard", "--dry-run").out)).replace("\\", "")
    assert printed.count(f'"groupBy": "{SERIES}.value"') == printed.count('"groupBy"') > 20


def test_training_leaves_the_caller_s_own_run_alone(home):
    script = """
import comix_pl, wandb
with wandb.init(mode="offline", project="mine") as mine:
    comix_pl.train(task="sentiment", data="sample", chain="linear")
    assert wandb.run is mine and "stage" not in mine.config
    assert "test/accuracy" not in dict(mine.summary)
    mine.log({"still": 1})
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert len(list(Path("runs/wandb").glob("offline-run-*"))) == 1
