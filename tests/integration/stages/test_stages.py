"""Whole stages, through the command line, on tiny backbones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest
import torch
from filelock import FileLock
from places import ROOT
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM

import comix_pl
from comix_pl.runs import Run

QUICK = ["--data.tokens=2000", "--data.validations=1"]


@pytest.fixture
def train(chain, write):
    """Run a chain on a small task, and return the folder that it leaves."""
    for part, count in {"train": 200, "validation": 4, "test": 4}.items():
        rows = (ROOT / f"data/sample/translation/{part}.tsv").read_text("utf-8")
        write(f"task/{part}.tsv", "\n".join(rows.splitlines()[: count + 1]))

    return lambda steps, *options, **how: chain(steps, "--data=task", *options, **how)


def same_weights(first, second):
    a, b = (load_file(folder / "model.safetensors") for folder in (first, second))
    return a.keys() == b.keys() and all(a[name].equal(b[name]) for name in a)


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ("dkga", "bart"),
        ("dkga:soft", "mbart"),
        ("dkga:mask", "bart"),
        ("dkga:added", "bart"),
        ("dkga:none", "bart"),
        ("mt", "bart"),
        ("wsg", "indicbart"),
        ("phonetic:denoise", "bart"),
        ("finetune", "mbart50"),
        ("phonetic:gate,finetune", "bart"),
    ],
)
def test_the_loss_falls(train, logged, steps, kind):
    train(steps, "--data.tokens=16000", "--data.batch_tokens=400", "--model.lr=5e-3", kind=kind)
    losses = [row["train/loss"] for row in logged]
    assert fmean(losses[-8:]) < fmean(losses[:8]) - 0.4


@pytest.mark.parametrize("kind", ["bart", "indicbart"])
def test_the_chain_passes_models_on_and_repeats_nothing(train, comix, write, logged, kind):
    budgets = ["--dkga.data.tokens=2000", "--wsg.data.tokens=1000"]
    first = train("dkga", "--data.tokens=2000", kind=kind)
    written = (first / "run.json").stat().st_mtime_ns
    last = train("default", *budgets, *QUICK, "--share-texts", kind=kind)
    steps = len(logged)
    assert (
        train("default", *budgets, *QUICK, kind=kind)
        == last
        == Path("runs", Path("runs/latest").readlink())
    )
    assert (len(logged), (first / "run.json").stat().st_mtime_ns) == (steps, written)

    run = Run.load(last)
    assert run.chain == "dkga,wsg,finetune,phonetic,finetune"
    assert run.parent["parent"]["parent"]["parent"]["id"] == first.name
    assert run.parent["scores"]["before/chrf"] == run.parent["parent"]["scores"]["val/chrf"]
    assert "val/chrf" in run.parent["scores"]
    assert type(AutoModelForSeq2SeqLM.from_pretrained(first)).__module__.startswith("transformers")
    assert "cannot predict yet" in comix("predict", first, "task/test.tsv").err

    sources, outputs = ([sample[key] for sample in run.samples] for key in ("source", "output"))
    assert comix_pl.load(last).predict(sources) == outputs
    printed = comix("predict", last, write("in.txt", "\n".join(["", *sources]))).out
    assert printed.split("\n") == ["", *outputs, ""]
    scores = json.loads(comix("evaluate", last, "task/test.tsv", "--own-test", "--json").out)
    assert scores["task/test.tsv"] == scores["task"]
    assert scores["task"]["chrf"] == run.scores["test/chrf"]
    assert scores["task"]["echo"]["chrf"] == run.scores["echo/chrf"]


def test_from_a_folder_is_the_same_step_as_in_a_chain(train):
    parent = train("dkga", *QUICK)
    assert train("default", "--until=finetune", "--from", parent, *QUICK) == train(
        "dkga,finetune", "--dkga.data.tokens=2000", "--dkga.data.validations=1", *QUICK
    )


def test_the_validation_loss_is_per_token_however_it_is_batched(train):
    options = "--data.tokens=0", "--data.mask_rate=0", "--trainer.precision=32-true"
    runs = (train("dkga", *options, f"--data.batch_tokens={n}") for n in (100, 900))
    small, large = (Run.load(folder).scores["val/loss"] for folder in runs)
    assert small == pytest.approx(large, abs=1e-5)


def test_the_second_pass_moves_phonetic_weights_faster(train):
    parent = train("phonetic:nogate")  # behind a new gate, they would get almost no gradient
    child = train(
        "finetune", "--from", parent, *QUICK, "--model.lr=1e-6", "--model.phonetic_lr=1e-3"
    )
    old, new = (load_file(folder / "model.safetensors") for folder in (parent, child))
    for name in (name for name in old if name.endswith("q_proj.weight")):
        moved = (new[name] - old[name]).abs().max()
        assert moved > 1e-4 if "phonetic" in name else 0 < moved < 1e-4


@pytest.mark.parametrize("rows_in_use", [True, False])
def test_token_embeddings_may_have_a_rate_of_their_own(train, rows_in_use):
    parent = train("finetune", *QUICK)
    rates = "--model.lr=1e-6", "--model.embedding_lr=1e-3", f"--model.rows_in_use={rows_in_use}"
    child = train("finetune", "--from", parent, *QUICK, *rates)
    old, new = (load_file(folder / "model.safetensors") for folder in (parent, child))
    fast = [name for name in old if (new[name] - old[name]).abs().max() > 1e-4]
    assert fast == ["model.shared.weight"]


@pytest.mark.parametrize(("last", "kept"), [(8.0, 19.0), (10.0, 10.0)])
def test_the_best_validation_is_the_one_saved(train, validating, last, kept):
    """Unless its lead is noise: at most 20 / sqrt(4) points, on 4 validation sentences."""
    weights = validating(*({"val/bleu": score} for score in (1.0, 19.0, last)))
    folder = train("finetune", "--data.tokens=3000", "--data.validations=3")
    saved = AutoModelForSeq2SeqLM.from_pretrained(folder).lm_head.weight
    assert [saved.equal(weight) for weight in weights] == [False, kept != last, kept == last]
    assert Run.load(folder).scores["val/bleu"] == kept


@pytest.mark.parametrize(
    ("stage", "stop", "accumulated"),
    [
        ("dkga", 4, 1),
        ("wsg", 3, 1),
        ("finetune", 7, 1),
        ("finetune", 11, 1),
        ("dkga", 10, 2),
        ("finetune", 5, 2),
    ],
)
def test_a_stopped_run_resumes_to_the_same_weights(train, chain, stop_at, stage, stop, accumulated):
    options = [
        f"--trainer.accumulate_grad_batches={accumulated}",
        "--data.tokens=4000",
        "--data.batch_tokens=400",
        "--data.validations=2",
        "--trainer.checkpoint_minutes=0",
    ]
    unbroken = train(stage, *options, "--runs", "unbroken")
    steps = stop_at(stop)
    train(stage, *options, status=1)
    assert not list(Path("runs").glob(f"{stage}-*"))
    resumed = train(stage, *options)
    assert steps[stop] > 1 and "resuming" in chain.log
    assert same_weights(resumed, unbroken)
    assert Run.load(resumed).scores == Run.load(unbroken).scores
    assert not list(Path("runs").rglob("*.ckpt"))


def test_bf16(train, logged):
    budgets = [
        f"--{n}.{option}"
        for n in (1, 3)
        for option in ("data.tokens=1000", "trainer.precision=bf16-mixed")
    ]
    folder = train("wsg,phonetic:gate,finetune", *budgets)
    assert Run.load(folder).cost["precision"] == "bf16-mixed"
    assert all(0 < row["train/loss"] < 10 for row in logged)


@pytest.mark.gpu
def test_the_chain_on_a_gpu(train):
    folder = train("default", "--dkga.data.tokens=2000", "--wsg.data.tokens=1000", *QUICK)
    assert Run.load(folder).cost["hardware"] == torch.cuda.get_device_name()
    assert len(comix_pl.load(folder, "cuda").predict(["Hello", "Sit here."])) == 2


@pytest.mark.parametrize("option", ["--model.rate=1", "--model.lr=-1", "--data.tokens=many"])
def test_a_bad_option_for_the_last_step_stops_the_first(train, option):
    assert option[2:].split("=")[0].split(".")[1] in train("default", option, status=1).err
    assert not Path("runs").exists()


def test_divergence_leaves_no_model(train):
    assert "diverged" in train("dkga", "--model.lr=1e30", status=1).err
    assert not list(Path("runs").glob("dkga-*"))


def test_two_processes_do_not_train_one_step(train):
    folder = train("dkga", *QUICK)
    shutil.rmtree(folder)
    with FileLock(f"runs/.unfinished/{folder.name}.lock"):
        assert "another process" in train("dkga", *QUICK, status=1).err


def test_a_newer_record_is_refused(write):
    with pytest.raises(comix_pl.ComixError, match="upgrade"):
        comix_pl.load(write("model/run.json", '{"format_version": 99}').parent)


def test_without_an_account_wandb_logs_offline_and_the_run_reads_back(
    train, comix, backbone, monkeypatch
):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("NETRC", "missing")
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(Path(name).absolute()))
    command = [
        "chain",
        "wsg,finetune",
        "--data=task",
        "--profile=sample",
        f"--backbone={backbone()}",
        "--wsg.data.tokens=1000",
        *QUICK,
    ]
    result = subprocess.run(
        [sys.executable, "-m", "comix_pl.cli", *command],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    assert result.stderr.count("wandb sync") == 1
    assert "Warning" not in result.stderr
    run = Run.load(Path("runs/latest"))
    [wsg], [finetune] = (
        Path("runs/wandb").glob(f"offline-run-*-{name}-*") for name in (run.parent["id"], run.id)
    )

    def history(key):
        printed = subprocess.check_output(
            [sys.executable, "-m", "wandb", "leet", "history", "--keys", key, finetune]
        )
        return [row[key] for row in json.loads(printed)["rows"]]

    assert history("train/tokens")[-1] == run.cost["tokens"]
    assert len(history("train/loss")) == len(history("train/tokens_per_second")) > 2
    for key in ("test/bleu", "test/phobleu", "val/loss"):
        assert history(key)[-1] == pytest.approx(run.scores[key])
    stream = next(finetune.glob("*.wandb")).read_bytes()
    for expected in (run.parent["id"], "sample/translation/wsg,finetune/seed1", "label_smoothing"):
        assert expected.encode() in stream
    table = json.loads(next(wsg.rglob("samples*.table.json")).read_text("utf-8"))
    assert table["columns"] == ["matrix", "english", "target"]
    assert table["data"][0] == list(run.parent["samples"][0].values())
