"""No score is of examples that the model, or any model before it, was trained on."""

import json
import shutil
from pathlib import Path

import pytest
from reading import CASES

from comix_pl.runs import Run

FIXTURES = CASES.parent
ROWS = (CASES / "random-labels.tsv").read_text("utf-8").splitlines()
OVERFIT = "--data.tokens=60000", "--data.most_epochs=40", "--model.lr=4e-3", "--model.dropout=0"


@pytest.fixture
def tuned(chain, write):
    def tuned(*options, rows=ROWS, refit=False):
        data = f"--data={write('my.tsv', chr(10).join(rows))}"
        given = options or ["--data.tokens=300"]
        return chain(
            "finetune", "--task=sentiment", data, f"--model.refit={refit}", *given, kind="bert"
        )

    return tuned


@pytest.fixture
def evaluate(comix):
    def evaluate(*arguments):
        result = comix("evaluate", *arguments, "--json")
        assert result.status == 0, result.err
        return next(iter(json.loads(result.out).values()))

    return evaluate


def test_a_model_that_knows_random_labels_by_heart_scores_by_chance(tuned, evaluate, write):
    folder = tuned(*OVERFIT, "--model.select_by=last")
    sizes = {part: own["examples"] for part, own in Run.load(folder).parts.items()}
    whole, unseen = evaluate(folder, "my.tsv", "--keep-trained"), evaluate(folder, "my.tsv")
    assert (unseen["trained_on"], whole["trained_on"]) == (sizes["train"] + sizes["validation"], 0)
    assert unseen["examples"] == sizes["test"]
    assert unseen["accuracy"] < 75 < 80 < whole["accuracy"]
    write("my.tsv", "\n".join([ROWS[0], *reversed(ROWS[2:])]))
    own = evaluate(folder, "--own-test")
    assert own["examples"] >= sizes["test"] - 1 and own["accuracy"] < 75


def test_no_text_is_stored_and_respelling_it_does_not_hide_it(tuned, evaluate, write):
    folder = tuned()
    stored = b"".join(file.read_bytes() for file in folder.iterdir())
    assert not any(row.split("\t")[0].encode() in stored for row in ROWS[1:])
    loud = write("loud.tsv", "\n".join(row.upper().replace("\t", "!\t") for row in ROWS[1:]))
    assert evaluate(folder, loud)["trained_on"] == evaluate(folder, "my.tsv")["trained_on"] > 100


def test_what_parents_and_ensemble_members_trained_on_counts(tuned, chain, comix, evaluate, write):
    parent = tuned()
    known, trained = evaluate(parent, "my.tsv")["trained_on"], Run.load(parent).parts["train"]
    write("set/train.tsv", (FIXTURES.parents[1] / "data/sample/sentiment/train.tsv").read_text())
    write("set/test.tsv", "\n".join(ROWS))
    child = chain("finetune", "--from", parent, "--data=set", "--data.tokens=300")
    assert f"{trained['examples']} test examples were trained on before" in chain.log
    assert Run.load(child).parts["test"]["examples"] == len(ROWS) - 1 - trained["examples"]
    assert evaluate(child, "my.tsv")["trained_on"] == known > trained["examples"]
    assert comix("report", child).status == 0
    other = tuned(rows=[ROWS[0], *(f"naya {row}" for row in ROWS[1:])])
    assert evaluate(other, "set/test.tsv", "--with", parent)["trained_on"] == known


def test_pretraining_text_counts(chain, comix, write):
    budgets = "--dkga.data.tokens=300", "--data.tokens=300", "--model.beams=1"
    pairs = [f"Bring box {n} .\tडिब्बा {n}\tVERB NOUN NUM PUNCT\tNOUN NUM" for n in range(20)]
    parallel = write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *pairs]))
    folder = chain("dkga,finetune", f"--parallel={parallel}", *budgets)
    assert Run.load(folder).parent["parts"]["parallel"] == {"examples": 20, "unusable": 0}
    test = write("test.tsv", "".join(f"Bring box {n}.\tBox {n} lao.\n" for n in range(20)))
    assert "19 of 20 examples were trained on" in comix("evaluate", folder, test).err


def test_a_file_that_was_all_trained_on_is_refused(comix):
    train = FIXTURES.parents[1] / "data/sample/sentiment/train.tsv"
    assert "--keep-trained" in comix("evaluate", FIXTURES / "format-2/sentiment", train).err


def test_unusable_rows_are_counted_beside_each_part(tuned):
    parts = Run.load(tuned(rows=[*ROWS, "no label\t", "Total: 200"])).parts
    assert [parts[part]["unusable"] for part in ("train", "validation", "test")] == [2, 0, 0]


def test_the_own_test_part_is_found_from_another_folder(tuned, evaluate, comix, monkeypatch):
    folder = tuned().absolute()
    expected = evaluate(folder, "--own-test")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert evaluate(folder, "--own-test") == expected
    assert comix("report", folder).status == 0
    Path("../my.tsv").unlink()
    assert "not to be found from here" in comix("evaluate", folder, "--own-test").err


def test_a_format_1_model_keeps_the_test_part_that_it_had(comix, evaluate, write):
    """The hash is the one that release 0.1.0 recorded for this file."""
    folder = shutil.copytree(FIXTURES / "format-1/sentiment", Path("old"))
    rows = [row.replace("positive", "Positive") for row in ROWS]
    record = json.loads((folder / "run.json").read_bytes())
    record["inputs"]["data"] = str(write("my.tsv", "\n".join(rows)))
    record["data"]["test"] = "b37c5000630406c7dd53f24245387a7490d931c721ebe89d88f741a91252c239"
    write(folder / "run.json", json.dumps(record))
    assert evaluate(folder, "--own-test")["examples"] == 20
    write("my.tsv", "\n".join([rows[0], *rows[2:]]))
    assert "has changed" in comix("evaluate", folder, "--own-test").err


def test_labels_that_the_model_does_not_know(comix, write):
    model = FIXTURES / "format-1/sentiment"
    result = comix("evaluate", model, CASES / "label-numeric.csv")
    assert (result.status, result.out) == (1, "")
    assert "knows none of these labels" in result.err
    mixed = write("a.csv", "text,label\nkya,POSITIVE\nhai,spam")
    assert "1 of 2 labels are unknown" in comix("evaluate", model, mixed).err


def test_a_model_remembers_its_columns_and_its_labels_spelling(tuned, comix, write):
    rows = [f"{n}\t{row.replace('positive', 'GET_WEATHER')}" for n, row in enumerate(ROWS[1:])]
    folder = tuned(
        "--columns=Feedback,Mood", "--data.tokens=300", rows=["text\tFeedback\tMood", *rows]
    )
    new = write("new.csv", "text,feedback\nT-1,kya haal")
    printed = json.loads(comix("predict", folder, new, "--json").out)
    assert printed["text"] == "kya haal"
    assert json.loads((folder / "config.json").read_bytes())["id2label"]["0"] == "GET_WEATHER"
    assert comix("evaluate", folder, "my.tsv").status == 0
