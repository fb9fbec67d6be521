"""Training, comparing and evaluating from Python."""

import csv
import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import datasets
import pandas
import pytest

import comix_pl

with (files("comix_sample") / "sentiment/train.tsv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t"))
QUICK = {"data.tokens": 600, "data.validations": 1, "model.lr": 3e-3}


@pytest.fixture
def job(backbone):
    return {
        "task": "sentiment",
        "profile": "sample",
        "backbone": backbone("bert"),
        "options": QUICK,
    }


def test_the_same_rows_in_any_form_are_the_command_line_s_step(job, comix, write):
    frame = pandas.DataFrame(ROWS)
    frame.to_csv("my.csv", index=False)
    flags = ["--profile=sample", *(f"--{name}={value}" for name, value in QUICK.items())]
    comix(
        "chain", "none", "--task=sentiment", "--data=my.csv", "--backbone", job["backbone"], *flags
    )
    [folder] = Path("runs").glob("finetune-*")
    with_gap = pandas.concat([frame, pandas.DataFrame({"text": ["no label"]})]).convert_dtypes()
    forms = [
        Path("my.csv"),
        ROWS,
        iter([tuple(row.values()) for row in ROWS]),
        frame.to_dict("list"),
        with_gap,
        datasets.Dataset.from_list(ROWS).class_encode_column("label"),
    ]
    assert {comix_pl.train(data=data, **job).folder for data in forms} == {folder}
    renamed = frame.rename(columns={"text": "Said", "label": "Mood"})
    assert comix_pl.train(data=renamed, columns=["Said", "Mood"], **job).folder == folder


def test_a_trained_model_predicts_and_evaluates(job, comix):
    parts = {"train": ROWS[:100], "validation": ROWS[100:120], "test": ROWS[120:]}
    data = datasets.DatasetDict(
        {part: datasets.Dataset.from_list(own) for part, own in parts.items()}
    )
    model = comix_pl.train(data=data, chain="none", **job)
    assert isinstance(model, comix_pl.Predictor) and model.labels == (
        "negative",
        "neutral",
        "positive",
    )
    texts = pandas.Series(["kya baat hai", None], dtype="string")
    assert model.predict(texts) == [comix_pl.load("runs/latest").predict(["kya baat hai"])[0], ""]
    own = model.evaluate()
    assert own["accuracy"] == model.run.scores["test/accuracy"]
    assert own == model.evaluate(parts["test"])
    assert [own] == list(
        json.loads(comix("evaluate", model.folder, "--own-test", "--json").out).values()
    )
    assert model.evaluate(pandas.DataFrame(ROWS))["trained_on"] == 120
    with pytest.raises(comix_pl.ComixError, match="not a DataFrame"):
        model.predict(pandas.DataFrame(ROWS))
    data.save_to_disk("saved")
    assert comix_pl.train(data="saved", chain="none", **job).folder == model.folder


def test_lists_of_tokens_in_a_dataframe(job):
    rows = [{"tokens": ["ghar", f"n{n}"], "tags": ["O", "B-LOC"]} for n in range(30)]
    pandas.DataFrame(rows).to_parquet("a.parquet")  # which turns the lists into NumPy's arrays
    model = comix_pl.train(data=pandas.read_parquet("a.parquet"), **job | {"task": "ner"})
    assert model.labels == ("B-LOC", "O")


def test_compare(job):
    options = QUICK | {"mlm.data.tokens": 300}
    summary = comix_pl.compare(["mlm"], seeds=[1, 2], data=ROWS, **job | {"options": options})
    plain, mlm = summary["rows"]
    assert (plain["chain"], mlm["chain"], len(mlm["runs"])) == ("finetune", "mlm,finetune", 2)
    assert mlm["gain"] == mlm["mean"] - plain["mean"]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"dta": ROWS}, "unknown argument 'dta'"),
        ({"task": "sentimant"}, "unknown task"),
        ({"options": {"lr": 1}}, "look like --model.lr"),
        ({"data": ["only", "texts"]}, r"a row is a dict, or \(text, label\)"),
        ({"data": []}, "no rows"),
        ({"data": {"train": ROWS, "holdout": ROWS}}, "unknown part 'holdout'"),
    ],
)
def test_mistakes(job, wrong, message):
    with pytest.raises(comix_pl.ComixError, match=message):
        comix_pl.train(**job | wrong)
    assert not Path("runs").exists()


def test_the_names_are_there_without_torch():
    script = "import sys; from comix_pl import *; train, compare; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
