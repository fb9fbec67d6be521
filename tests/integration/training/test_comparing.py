"""compare, sweep, report and dashboard, on tiny backbones."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev

import pytest
import yaml
from browser import needs_browser, overflows, phone
from tiny import parallel

from comix_pl.data.store import Store
from comix_pl.method.dkga import Guide, attention_map
from comix_pl.reports.comparison import Result, cells, compare
from comix_pl.reports.details import Details
from comix_pl.runs import Run
from comix_pl.training import runner, tracking
from comix_pl.training.chain.overrides import parse_grid

QUICK = ["--data.tokens=1500", "--data.validations=1", "--model.lr=3e-3"]


@pytest.fixture
def job(backbone):
    return [f"--backbone={backbone('bert')}", "--task=sentiment", *QUICK]


def test_compare_shares_steps_resumes_and_summarises(comix, job, monkeypatch):
    command = "compare", "dkga dkga,wsg", "--seeds=1 2", *job
    command += "--dkga.data.tokens=300", "--wsg.data.tokens=300"
    assert comix(*command, "--dry-run").out.count("stale") == 10
    started, run = [], runner._run

    def interrupted(job, step, *rest):
        started.append(step.id)
        if len(started) == 7:
            raise KeyboardInterrupt
        run(job, step, *rest)

    monkeypatch.setattr(runner, "_run", interrupted)
    assert comix(*command).status == 130
    summary = json.loads(comix(*command, "--json").out)
    assert (len(started), len(set(started))) == (11, 10)
    plain, dkga, both = summary["rows"]
    assert [row["chain"] for row in (plain, both)] == ["finetune", "dkga,wsg,finetune"]
    runs = [Run.load(Path("runs", run["id"])) for run in dkga["runs"]]
    scores = [run.scores["test/f1_weighted"] for run in runs]
    assert ([run.seed for run in runs], dkga["pretraining_seed"]) == ([1, 2], None)
    assert (dkga["mean"], dkga["sd"], dkga["max"]) == (fmean(scores), stdev(scores), max(scores))
    assert dkga["gain_low"] <= dkga["gain"] == dkga["mean"] - plain["mean"] <= dkga["gain_high"]

    Path("runs", runs[0].id, "details.json").unlink()  # as in a folder of an earlier release
    assert json.loads(comix(*command, "--json").out) == summary
    table = comix(*command).out
    assert f"{both['mean']:.2f}" in table
    assert "pretrained once" not in table
    assert len(started) == 11


def test_seeds_share_one_pretraining_and_gains_are_over_the_reference(comix, job):
    command = "compare", "dkga", "--reference=dkga:none", "--seeds=2 3", "--pretrain-once", *job
    control, guided = json.loads(comix(*command, "--dkga.data.tokens=300", "--json").out)["rows"]
    assert [control["chain"], guided["chain"]] == ["dkga:none,finetune", "dkga,finetune"]
    assert guided["gain"] == guided["mean"] - control["mean"]
    assert guided["pretraining_seed"] == 1
    first, second = (Run.load(Path("runs", run["id"])).lineage for run in guided["runs"])
    assert first[0] == second[0]
    assert "dkga,finetune (pretrained once)" in comix(*command, "--dkga.data.tokens=300").out
    assert [run.seed for run in (*first, *second)] == [1, 2, 1, 3]
    assert "dkga:none,finetune, with seed 3" in comix(*command, "--dry-run").out

    for reference, other in ("dkga", "dkga:none"), ("dkga:none", "dkga"):
        page = Path(comix("report", f"--reference={reference}").out.strip()).read_text("utf-8")
        assert page.index(f"<th>{reference},") < page.index(f"<th>{other},")
    assert "dkga:none,finetune" in comix("report", "--reference=wsg").err


def test_the_interval_is_paired(chain, inputs):
    folder = chain("finetune", "--task=sentiment", *QUICK, kind="bert")
    inputs = replace(inputs, task="sentiment")
    plain, better = Result(folder, inputs), Result(folder, inputs)
    gold = [example.label for example in inputs.splits.test]
    plain.details, better.details = (Details(outputs=["odd"] * n + gold[n:]) for n in (12, 11))
    row = compare({"plain": [plain], "better": [better]}, "accuracy")["rows"][1]
    # One example of 24 differs. 36% of resamples lack it, and 98% have it thrice at most.
    assert (row["gain_low"], row["gain_high"]) == pytest.approx((0, 100 * 3 / 24), abs=0.2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["compare", "dkga", "--seeds=one"], "whole numbers"),
        (["compare", "--seeds", "1", "2"], "in quotes"),
        (["compare", "dkga", "--wsg.model.lr=1"], "matches no step"),
        (["compare", "dkga wsg", "--wsg.model.rate=1"], "rate"),
        (["compare", "dkga", "--metric=blue"], "blue"),
        (["sweep", "none"], "GRID="),
        (["sweep", "none", "--grid=lr=1,2"], "model.lr"),
        (["sweep", "none", "--grid=model.dropout=0.1,7"], "dropout"),
    ],
)
def test_a_fault_anywhere_is_found_before_any_training(comix, job, command, message):
    result = comix(*command, *job)
    assert result.status == 1
    assert message in result.err
    assert not Path("runs").exists()


def test_a_grid_as_people_type_it():
    grid = parse_grid(
        " --model.lr = 5e-5, 1e-4  dkga.model.guide=hard,soft data.most_epochs=1e-1,null"
    )
    assert grid == {
        "model.lr": [5e-5, 1e-4],
        "dkga.model.guide": ["hard", "soft"],
        "data.most_epochs": [0.1, None],
    }


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR"):
        monkeypatch.setenv(name, str(Path(name).absolute()))


def test_a_sweep_ranks_by_validation_and_exports_the_same_trials(comix, job, request):
    command = (
        "sweep",
        "none",
        "--grid=model.lr=1e-9,5e-3 model.dropout=0,0.1",
        "--metric=loss",
        *job,
    )
    rows = json.loads(comix(*command, "--json").out)["rows"]
    runs = [Run.load(Path(row["models"][0])) for row in rows]
    assert [row["score"] for row in rows] == sorted(run.scores["val/loss"] for run in runs)
    assert len({run.id for run in runs}) == 4
    assert Run.load(Path("runs/latest")) == runs[0]

    sweep = yaml.safe_load(comix(*command, "--export").out)
    assert yaml.safe_load(comix(*command, "--export", "--dry-run").out) == sweep
    assert sweep["metric"] == {"name": "val/loss", "goal": "minimize"}
    assert sweep["parameters"]["model.lr"] == {"values": [1e-9, 5e-3]}
    request.getfixturevalue("offline")
    trial = [sys.executable, "-m", "comix_pl.cli", *sweep["command"][1:-1], *rows[2]["options"]]
    subprocess.run(trial, check=True, env=os.environ | {"WANDB_RUN_ID": "agents"})
    assert len(list(Path("runs").glob("finetune-*"))) == 4
    [logged] = Path("runs/wandb").glob("offline-run-*-agents")
    summary = subprocess.check_output([sys.executable, "-m", "wandb", "leet", "summary", logged])
    assert json.loads(summary)["summary"]["val/loss"] == pytest.approx(rows[2]["score"])


def test_the_report_is_whole_and_keeps_text_as_text(comix, backbone, write):
    rows = [f"the {word} is here\t{word} yahan hai" for word in ("phone", "bus", "train", "book")]
    write(
        "task/train.tsv", "\n".join([*rows, "go to it\tchalo", "so come\tto aao", "so go\tto jao"])
    )
    write("task/dev.tsv", "a pen\tek pen")
    write("task/test.tsv", "to my <script>x</script> school\tto mere school {{ 7 * 7 }}")
    job = (
        "dkga",
        "--profile=sample",
        "--data=task",
        f"--backbone={backbone()}",
        "--dkga.data.tokens=900",
        *QUICK,
    )
    assert comix("compare", *job).status == comix("compare", *job, "--model.lr=1e-3").status == 0
    page = Path(comix("report").out.strip()).read_text("utf-8")
    assert "dkga,finetune 2.model.lr=0.001" in page
    assert "to mere <mark>school</mark> {{ 7 * 7 }}" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert [url[:18] for url in re.findall('(?:src|href)="(.*?)"', page)] == [
        "data:image/svg+xml"
    ] * 4
    assert "Meaning kept" in page
    dkga = Run.load(Path("runs/latest")).parent
    details = Details.load(Path("runs", dkga["id"]), Run(**dkga), Store())
    assert details.curves["val/loss"][-1] == [
        dkga["cost"]["tokens"],
        round(dkga["scores"]["val/loss"], 4),
    ]
    assert page.count('<td style="background') == sum(map(len, details.attention["weights"])) > 0

    write("task/test.tsv", "other\tdoosra")
    assert "has changed" in comix("report").err


@needs_browser
def test_a_classifier_s_report_has_each_row_s_mistakes_and_fits_a_phone(comix, job):
    chains = "linear", "--reference=none", "--finetune.model.predictor=blend"
    flags = [
        flag.replace("--data", "--finetune.data").replace("--model", "--finetune.model")
        for flag in job
    ]
    summary = json.loads(comix("compare", *chains, *flags, "--json").out)
    best_first = sorted(summary["rows"], key=lambda row: -row["validation"])
    with phone() as page:
        page.goto(Path(comix("report").out.strip()).absolute().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert not overflows(page)
        listed = [
            text.split(",")[0] for text in page.locator("#mistakes summary").all_inner_texts()
        ]
        assert sorted(listed) == ["finetune", "linear"]
        assert summary["rows"][listed[0] == "linear"]["validation"] == best_first[0]["validation"]
        assert "(linear)" not in page.locator("#comparison table").inner_text()
        assert "transformer alone" in page.locator("#curves img").last.get_attribute("alt")
        assert not page.locator("#attention").count()


def test_a_row_says_for_how_many_seeds_its_linear_model_predicts():
    runs = [{"seed": 1, "predictor": "linear"}, {"seed": 2, "predictor": "blend"}]
    row = dict.fromkeys(["validation", "mean", "sd", "max", "pretraining_seed"])
    row |= {"chain": "finetune", "tuning_tokens": 0, "minutes": 0}
    assert cells(row | {"runs": runs})[0] == "finetune (linear for 1 of 2 seeds)"
    assert cells(row | {"runs": runs[:1]})[0] == "finetune (linear)"


@pytest.mark.parametrize("task", ["ner", "nli", "qa"])
def test_a_report_for_other_tasks(chain, comix, task):
    folder = chain("finetune", f"--task={task}", *QUICK, kind="bert")
    page = Path(comix("report", folder, "--out=out/page.html").out.strip()).read_text("utf-8")
    assert f"{task} on sample" in page
    assert page.count("<th>reference</th>") == 12


@pytest.mark.parametrize(("kind", "channel"), [("bart", None), ("bert", "open")])
def test_the_attention_map_follows_the_guide(load, pair, kind, channel):
    example = parallel("kapde/NOUN lo/VERB na/PART", "take/VERB my/PRON clothes/NOUN")
    found = attention_map(load(kind, channel), Guide(pair, "hard", "two_step"), example)
    noun, verb, particle = found["weights"]
    assert (noun[0], sum(noun)) == pytest.approx((0, 1), abs=0.002)
    assert (verb, particle) == ([1, 0, 0], [0, 0, 0])


def test_the_dashboard_plots_what_runs_log(comix, chain, monkeypatch):
    keys = {"trainer/global_step"}
    monkeypatch.setattr(tracking.WandbLogger, "log_metrics", lambda _, row, step: keys.update(row))
    chain("dkga,wsg,finetune", "--1.data.tokens=300", "--2.data.tokens=300", "--data.tokens=300")
    for task in ("ner", "qa"):
        chain("finetune", f"--task={task}", *QUICK, kind="bert")
    printed = comix("dashboard", "--dry-run").out
    plotted = set(re.findall(r'\\?"((?:train|val|test|dkga|wsg|finetune|trainer)/\w+)', printed))
    # Only summarization has ROUGE, and the sample's test sources have no literals or names.
    assert plotted - keys == {"val/rougeL", "test/rougeL", "test/copied", "test/names"}
    assert {"test/phobleu", "dkga/val_loss", "train/cmi"} <= plotted
    assert all(f"{stage}/train_loss" in printed for stage in ("mlm", "phonetic", "multitask"))
    assert "final/samples" in printed
    assert "wandb login" in comix("dashboard").err
