"""Classifiers and taggers as users meet them: the baseline, the blend, confidence and files."""

import csv
import json
import sys
from pathlib import Path
from random import Random

import numpy
import openpyxl
import pytest
import torch
import transformers
from places import ROOT
from safetensors.torch import load_file

import comix_pl
from comix_pl.formats import examples
from comix_pl.runs import Run

TOPICS = {
    "billing": "paisa bill refund",
    "delivery": "parcel courier late",
    "app": "login otp crash",
}
FILLER = ["mera", "hai", "nahi", "kya", "bhai", "aaj", "please", "abhi", "tak", "yaar"]


def messages(count, seed=0, most=1):
    random, rows = Random(seed), {}
    while len(rows) < count:
        labels = sorted(random.sample(sorted(TOPICS), random.randint(1, most)))
        words = [random.choice(TOPICS[label].split()) for label in labels] + random.sample(
            FILLER, 4
        )
        rows[" ".join(random.sample(words, len(words)))] = labels if most > 1 else labels[0]
    return [{"text": text, "label": label} for text, label in rows.items()]


def linear(data, task="classification"):
    return comix_pl.train(task=task, data=data, chain="linear")


@pytest.fixture
def model():
    return linear(messages(200))


@pytest.fixture
def tuned(backbone):
    def tuned(data, task="classification", tokens=20_000, **options):
        options = {f"model.{name}": value for name, value in ({"lr": 3e-3} | options).items()}
        options |= {"data.tokens": tokens, "data.most_epochs": 50}
        given = {"profile": "sample", "backbone": backbone("bert"), "options": options}
        return comix_pl.train(task=task, data=data, chain="none", **given)

    return tuned


def test_the_linear_chain_needs_no_backbone_and_stores_no_word(model, comix):
    assert (model.run.predictor, model.run.scores["test/accuracy"]) == ("linear", 100)
    assert model.predict(["refund kab", "", "courier kahan"]) == ["billing", "", "delivery"]
    stored = b"".join(file.read_bytes() for file in model.folder.iterdir())
    assert b"refund" not in stored and not (model.folder / "config.json").exists()
    assert (
        "no transformer" in comix("chain", "finetune", "--from", model.folder, "--data=sample").err
    )
    assert "Scores by label" in Path(comix("report").out.strip()).read_text("utf-8")
    (model.folder / "linear.safetensors").write_bytes(b"")
    with pytest.raises(comix_pl.ComixError, match="is damaged"):
        comix_pl.load(model.folder)


@pytest.mark.parametrize(
    ("steps", "task", "message"),
    [("linear", "qa", "classifiers and taggers"), ("linear,finetune", "ner", "chain by itself")],
)
def test_the_linear_stage_where_it_cannot_be(comix, steps, task, message):
    assert message in comix("chain", steps, f"--task={task}").err


def test_a_transformer_that_learns_nothing_does_not_drag_the_model_down(tuned):
    model = tuned(messages(300), tokens=300, lr=1e-9)
    scores, found = model.run.scores, model.evaluate()
    assert scores["transformer/accuracy"] < 60
    assert scores["test/accuracy"] == scores["baseline/accuracy"] == 100
    assert found["baseline"]["f1_weighted"] == scores["baseline/f1_weighted"]
    assert found["predictor"] == model.run.predictor != "transformer"
    assert "transformer alone" in (model.folder / "README.md").read_text("utf-8")


def test_a_blend_adds_the_two_models_logits_by_its_scales(tuned):
    texts, rows = ["bill aaj", "login late hai"], messages(200)
    model, alone = tuned(rows, tokens=3000, predictor="blend"), linear(rows)
    [ours, theirs], [_, own] = (
        json.loads((m.folder / "blend.json").read_bytes())["scales"] for m in (model, alone)
    )
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(model.folder)
    logits = ours * stock(**model.encode(texts)).logits.detach()
    logits += theirs / own * torch.tensor(numpy.log(alone.predict_proba(texts)))
    assert model.predict_proba(texts) == pytest.approx(logits.softmax(1).numpy(), abs=1e-4)
    both = comix_pl.load(model.folder, ensemble=[alone.folder]).predict_proba(texts)
    mean = numpy.sqrt(model.predict_proba(texts) * alone.predict_proba(texts))
    assert both == pytest.approx(mean / mean.sum(1, keepdims=True), abs=1e-5)


def test_confidence_is_calibrated_on_noisy_labels():
    rows, random = messages(3000), Random(1)
    for row in random.sample(rows, 900):
        row["label"] = random.choice(sorted(TOPICS))  # so that 80% can be right
    model = linear(rows[:2500])
    confidence = model.predict_proba(row["text"] for row in rows[2500:]).max(1).mean()
    assert 100 * confidence == pytest.approx(model.evaluate(rows[2500:])["accuracy"], abs=6)
    assert 0.7 < confidence < 0.87


def test_top_labels_and_abstaining(model, comix, write):
    assert model.predict(["refund bill", "hai"], threshold=0.8) == ["billing", None]
    assert numpy.isnan(model.predict_proba([""])).all()
    path = write(
        "in.jsonl", '{"msg_id": 7, "text": "refund bill", "x": 1}\n{"msg_id": 8, "text": "hai"}'
    )
    printed = comix("predict", model.folder, path, "--json", "--top=2", "--threshold=0.8").out
    sure, unsure = map(json.loads, printed.splitlines())
    assert list(sure) == ["msg_id", "text", "prediction", "confidence", "top"]
    assert (sure["msg_id"], unsure["prediction"], len(unsure["top"])) == (7, None, 2)
    assert sure["top"][0] == {"label": "billing", "confidence": sure["confidence"]}
    assert comix("predict", model.folder, path, "--threshold=0.8").out == "billing\n\n"
    assert "from 0 to 1" in comix("predict", model.folder, path, "--threshold=80").err


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_an_output_file_keeps_every_column_and_text_stays_text(
    model, comix, write, suffix, monkeypatch
):
    monkeypatch.setattr(examples, "_CHUNK", 2)
    rows = ["id,text,prediction,n", "007,=1+1 refund,old,-5", ",,,", '9,"parcel,\nहै",,\x01']
    result = comix(
        "predict", model.folder, write("in.csv", "\n".join(rows)), f"--output=o.{suffix}"
    )
    assert (result.status, result.out) == (0, "")
    formula = "=1+1 refund"
    if suffix == "xlsx":
        sheet = openpyxl.load_workbook("o.xlsx").active
        table = [[cell.value or "" for cell in row] for row in sheet.iter_rows()]
        assert sheet["B2"].data_type == "s"
    elif suffix == "jsonl":
        records = list(map(json.loads, Path("o.jsonl").read_text("utf-8").splitlines()))
        table = [list(records[0]), *([r.get(name) or "" for name in records[0]] for r in records)]
    else:
        with Path(f"o.{suffix}").open(encoding="utf-8-sig", newline="") as file:
            table = list(csv.reader(file, delimiter="," if suffix == "csv" else "\t"))
        formula = f"'{formula}"
    assert table[0] == ["id", "text", "prediction", "n", "prediction_2", "confidence"]
    assert table[1][:5] == ["007", formula, "old", "-5", "billing"] and float(table[1][5]) > 0.5
    assert not any(table[2])
    assert (table[3][1], table[3][4], len(table)) == ("parcel,\nहै", "delivery", 4)


def test_a_failed_prediction_leaves_the_old_output_and_the_input(model, comix, write, monkeypatch):
    monkeypatch.setattr(examples, "_CHUNK", 2)
    path, old = write("in.jsonl", '{"text": "bill"}\n' * 6000 + "{broken"), write("o.csv", "old")
    assert "in.jsonl:6001" in comix("predict", model.folder, path, "--output", old).err
    assert "replace the input" in comix("predict", model.folder, path, "--output", path).err
    assert old.read_text() == "old"


def test_an_output_keeps_its_mode_and_is_never_the_input(model, comix, write, monkeypatch):
    path, old = write("in.csv", "text\nbill\n"), write("o.csv", "old")
    with path.open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert "replace the input" in comix("predict", model.folder, "--output", path).err
    old.chmod(0o600)
    Path("link.csv").symlink_to(old)
    assert comix("predict", model.folder, path, "--output=link.csv").status == 0
    assert old.stat().st_mode & 0o777 == 0o600 and "billing" in old.read_text("utf-8")
    long = write("long.txt", "bill " * 7000)
    assert "too long" in comix("predict", model.folder, long, "--output=new/er/o.xlsx").err
    assert not Path("new").exists()


def test_a_row_that_was_cut_is_marked_however_late_it_comes(comix, write, monkeypatch):
    monkeypatch.setattr(examples, "_CHUNK", 2)
    path = write("in.txt", "ok\n" * 4 + "ok " * 3000)
    model = ROOT / "tests/fixtures/format-2/sentiment"
    assert comix("predict", model, path, "--output=o.csv").status == 0
    with Path("o.csv").open(encoding="utf-8-sig") as file:
        assert [row["cut"] for row in csv.DictReader(file)] == ["", "", "", "", "true"]


def test_evaluate_with_many_labels_fits_a_screen(comix, write):
    rows = [{"text": f"topic{n % 58} message {n}", "label": f"INTENT_{n % 58}"} for n in range(900)]
    path = write(
        "new.csv",
        "text,label\ntopic3 new,INTENT_4\ntopic5 new,INTENT_5\n"
        + "".join(f"topic{n} again,INTENT_{n}\n" for n in range(58)),
    )
    printed = comix("evaluate", linear(rows).folder, path).out
    assert max(map(len, printed.splitlines())) <= 100
    assert "INTENT_4 -> INTENT_3" in printed and "topic3 new" in printed and "baseline" in printed


def test_multi_label_as_lists_or_with_a_separator(tuned, comix, write):
    rows = messages(400, most=2)
    model = linear(rows)
    assert model.predict(["bill parcel hai", "otp hai", ""]) == [
        ["billing", "delivery"],
        ["app"],
        [],
    ]
    assert model.predict(["bill parcel hai"], threshold=0) == [sorted(TOPICS)]
    typed = linear([row | {"label": "; ".join(row["label"])} for row in rows])
    assert typed.run.files["linear.safetensors"] == model.run.files["linear.safetensors"]
    assert model.evaluate([("bill aur otp", "billing; app")])["accuracy"] == 100
    assert (
        comix("predict", model.folder, write("a.txt", "bill parcel hai")).out
        == "billing|delivery\n"
    )
    net = tuned(rows, tokens=60_000)
    assert net.run.scores["transformer/f1_micro"] > 80
    config = transformers.AutoConfig.from_pretrained(net.folder)
    assert config.problem_type == "multi_label_classification"
    assert comix("report").status == 0


def test_a_flag_settles_cells_that_may_hold_several_labels(model, caplog):
    rows = [row | {"label": f"shop|{row['label']}"} for row in messages(90)]
    assert linear(rows).labels == ("shop|app", "shop|billing", "shop|delivery")
    assert "--label-separator '|'" in caplog.text
    split = comix_pl.train(task="classification", data=rows, chain="linear", label_separator="|")
    assert split.predict(["otp hai"]) == [["app", "shop"]] and split.evaluate()["accuracy"] == 100
    with pytest.raises(comix_pl.ComixError, match="cannot join"):
        comix_pl.load(model.folder, ensemble=[linear(messages(90, most=2)).folder])


def test_entities_have_offsets_in_raw_text(comix, write):
    names, places = ["Riya", "Aman Gupta", "Neha"], ["Pune", "New Delhi", "Goa"]
    rows = []
    for n, word in enumerate(FILLER * 9):
        name, place = names[n % 3].split(), places[n // 3 % 3].split()
        tags = ["B-PER", "I-PER"][: len(name)] + ["O"] * 2 + ["B-LOC", "I-LOC"][: len(place)]
        rows.append({"tokens": [*name, ",", word, *place, "!"], "tags": [*tags, "O"]})
    model, text = linear(rows, "ner"), "🙂 Aman Gupta,  aaj New Delhi!"
    [found, blank] = model.entities([text, None])
    assert [(text[e["start"] : e["end"]], e["label"]) for e in found if e["start"]] == [
        ("Aman Gupta", "PER"),
        ("New Delhi", "LOC"),
    ]
    assert all(0.5 < e["confidence"] <= 1 for e in found) and blank == []
    record = json.loads(comix("predict", model.folder, write("a.txt", text), "--json").out)
    assert record["entities"] == found and len(record["prediction"]) == len(text.split())
    assert model.predict_proba([text])[0].sum(1) == pytest.approx([1] * 6)
    assert set(model.evaluate()["by_label"]) == {"PER", "LOC"}


@pytest.mark.parametrize(
    ("task", "label"), [("pos", "NOUN"), ("lid", "HI"), ("classification", "positive")]
)
def test_the_further_tasks_train_on_the_sample(chain, task, label):
    model = comix_pl.load(chain("finetune", f"--task={task}", "--data.tokens=600", kind="bert"))
    assert model.task == task and label in model.labels
    assert model.run.scores["test/accuracy"] > 45


def test_self_training_takes_an_unlabelled_table(chain, write):
    write("my.jsonl", "\n".join(map(json.dumps, messages(100))))
    texts = [row["text"] for row in messages(40, seed=5)]
    write("new.csv", "id,message\n" + "".join(f"{n},{t}\n" for n, t in enumerate([*texts, "hai"])))
    options = (
        "--task=classification",
        "--data=my.jsonl",
        "--data.tokens=300",
        "--mlm.data.tokens=300",
    )
    given = (
        "--selftrain.data.text=new.csv",
        "--mlm.data.text=new.csv",
        "--selftrain.data.confidence=0.8",
    )
    run = Run.load(chain("mlm,finetune,selftrain,finetune", *options, *given, kind="bert"))
    assert 20 <= (count := run.parent["scores"]["made/examples"]) <= 40
    assert f"made {count} more training examples" in chain.log


def test_own_data_gets_the_cpu_profile_and_no_restricted_set(comix, write):
    data = write("my.tsv", (ROOT / "data/sample/sentiment/train.tsv").read_text("utf-8"))
    job = "--task=sentiment", f"--data={data}", "--dry-run"
    assert "--data.most_epochs=auto" in comix("chain", "mlm,finetune", *job).out
    assert not list(Path("data").rglob("sentimix*"))
    assert "name a public set" in comix("chain", "intermediate", *job).err


def test_a_pretrained_pooler_is_kept(chain, backbone):
    net = transformers.BertForPreTraining.from_pretrained(backbone("bert"))
    net.save_pretrained("pooled")
    transformers.AutoTokenizer.from_pretrained(backbone("bert")).save_pretrained("pooled")
    options = "--task=sentiment", "--data.tokens=300", "--model.lr=1e-9", "--model.head_lr=0.1"
    saved = load_file(chain("finetune", "--backbone", "pooled", *options) / "model.safetensors")
    torch.testing.assert_close(saved["bert.pooler.dense.weight"], net.bert.pooler.dense.weight)
    assert saved["classifier.bias"].abs().max() > 0.01


def test_training_stops_when_validation_no_longer_gains(chain, logged, validating):
    weights = validating(*({"val/f1_weighted": 50.0} for _ in range(9)))
    options = "--task=sentiment", "--data.validations=9", "--model.lr=1e-9", "--model.patience=2"
    chain("finetune", *options, kind="bert")
    assert len(weights) == 3


def test_a_run_with_the_cpu_profile_s_rules_resumes_to_the_same_model(chain, stop_at):
    options = (
        "--profile=cpu",
        "--task=sentiment",
        "--data=sample",
        "--data.max_length=64",
        "--data.epochs=3",
    )
    options += "--trainer.checkpoint_minutes=0", "--model.patience=2"
    unbroken = chain("finetune", *options, "--runs=unbroken", kind="bert")
    stop_at(15)
    chain("finetune", *options, kind="bert", status=1)
    assert Run.load(chain("finetune", *options, kind="bert")).files == Run.load(unbroken).files
    assert "resuming" in chain.log


@pytest.mark.parametrize(("last", "kept"), [(59.0, 59.0), (50.0, 60.0)])
def test_an_earlier_checkpoint_must_lead_beyond_noise(chain, validating, last, kept):
    weights = validating({"val/f1_weighted": 60.0}, {"val/f1_weighted": last})
    folder = chain(
        "finetune", "--task=sentiment", "--data.tokens=900", "--data.validations=2", kind="bert"
    )
    saved = load_file(folder / "model.safetensors")["bert.embeddings.word_embeddings.weight"]
    assert [saved.equal(weight) for weight in weights] == [kept != last, kept == last]
