"""Classifiers on small, uneven and private files, and going on from one with more rows."""

import csv
import json
import shutil
from pathlib import Path
from random import Random

import numpy
import pytest
from places import FIXTURES
from reading import CASES

import comix_pl
from comix_pl.runs import Run

TOPICS = {
    "billing": "paisa bill refund",
    "delivery": "parcel courier late",
    "app": "login otp crash",
    "fraud": "chori dhokha thag",
}
OLD = ["app", "billing", "delivery"]
FILLER = ["mera", "hai", "nahi", "kya", "bhai", "aaj", "please", "abhi", "tak", "yaar"]


def messages(count, labels=OLD, seed=0):
    random, rows = Random(seed), {}
    while len(rows) < count:
        label = random.choice(labels)
        words = [random.choice(TOPICS[label].split()), *random.sample(FILLER, 4)]
        rows[" ".join(random.sample(words, len(words)))] = label
    return list(rows.items())


def rows_of(name):
    with (CASES / name).open(encoding="utf-8") as file:
        return list(map(tuple, csv.reader(file)))[1:]


def linear(data, task="classification", **arguments):
    data = CASES / data if isinstance(data, str) else data
    return comix_pl.train(task=task, data=data, chain="linear", **arguments)


def accuracy(model, rows):
    texts, labels = zip(*rows, strict=True)
    return 100 * numpy.mean(numpy.array(model.predict(texts)) == labels)


@pytest.fixture
def tuned(backbone):
    def tuned(data, task="classification", parent=None, chain="none", **options):
        start = {"parent": parent} if parent else {"backbone": backbone("bert")}
        options = {f"model.{name}": value for name, value in ({"lr": 3e-3} | options).items()}
        options |= {"data.tokens": 20_000, "data.most_epochs": 50}
        given = {"chain": chain, "profile": "sample", "options": options}
        return comix_pl.train(task=task, data=data, **given, **start)

    return tuned


def test_a_rare_class_is_learned():
    fraud = [row for row in rows_of("rare-class.csv") if row[1] == "fraud"]
    assert accuracy(linear("rare-class.csv"), fraud) == 100
    assert "fraud" in linear("last-row-new-class.csv").labels


def test_many_copies_of_a_text_are_learned_and_swamp_no_score():
    model, rows = linear("one-text-many-times.csv"), rows_of("one-text-many-times.csv")
    assert model.predict(["thank you"]) == [dict(rows)["thank you"]]
    assert model.run.parts["test"]["examples"] < 25 and model.run.scores["test/f1_weighted"] > 80


def test_texts_that_differ_only_in_a_long_number_are_copies():
    templates = {"order {} kahan hai": "shipping", "refund {} do": "refund"}
    rows = [(text.format(48200 + n), label) for text, label in templates.items() for n in range(40)]
    model = comix_pl.train(task="classification", data=rows, chain="linear")
    assert model.run.parts["test"]["examples"] == 0


def test_four_rows_give_both_labels_and_no_score(tuned, comix):
    for model in linear("two-per-label.csv"), tuned(CASES / "two-per-label.csv"):
        assert accuracy(model, rows_of("two-per-label.csv")) == 100
        assert model.run.scores == {}
        assert "too few new examples" in comix("evaluate", model.folder, "--own-test").err


def test_unfamiliar_text_gets_no_rare_label_and_little_confidence():
    model, random = linear("tiny-class-train.csv"), Random(0)
    typed = model.predict(text for text, _ in rows_of("tiny-class-new.csv"))
    assert typed.count("gift_wrap") <= 1
    noise = ["".join(random.choices("bcdfgjqvwxz ", k=20)) for _ in range(300)]
    assert model.predict(noise).count("gift_wrap") <= 3
    assert model.predict_proba(noise).max(1).mean() < 0.3
    assert model.predict_proba(["mera order kahan hai"]).max() > 0.8


def test_styled_letters_and_the_native_script_are_read_as_words(tuned, comix):
    lines = (CASES / "styled-letters.txt").read_text("utf-8").splitlines()
    assert linear("styled-letters-train.csv").predict(lines) == ["shipping"] * 3
    model = tuned(messages(100))
    assert comix("export", model.folder, "out", "--precision=float32").status == 0
    for opened in model, comix_pl.load("out"):
        typed, *others = opened.predict_proba(["mera paisa", "मेरा पैसा", "𝐦𝐞𝐫𝐚 ｐａｉｓａ"])
        numpy.testing.assert_allclose(others, [typed, typed], atol=1e-5)


def test_a_tagger_s_tags_agree_with_its_entities(comix):
    model = linear("punct-spans.jsonl", "ner")
    printed = comix("predict", model.folder, CASES / "punct-new.txt", "--json").out
    first, second = map(json.loads, printed.splitlines())
    assert first["prediction"] == ["O", "B-PER", "O", "B-LOC", "O", "O"]
    assert second["prediction"] == ["O", "O", "B-LOC", "O", "O", "B-PER"]
    assert [entity["text"] for entity in first["entities"]] == ["Tara", "Patna", "Indore"]


def test_a_submission_has_the_training_file_s_tags(comix, write):
    model = linear(
        [(["Riya", "aayi", str(n)], ["B-Per", "Other", "Other"]) for n in range(30)], "ner"
    )
    path = write("in.txt", "Riya aayi")
    assert comix("predict", model.folder, path).out == "B-PER O\n"
    assert comix("predict", model.folder, path, "--submission=gluecos").out == "B-Per\nOther\n\n"


def test_the_shipped_model_has_learned_the_rows_set_aside(comix, caplog):
    """Each text has a word of its own, so a model is right only on those that it has learned."""
    random = Random(0)
    rows = [("".join(random.choices("abcdefgh", k=9)), random.choice("xy")) for _ in range(200)]
    model, plain = linear(rows), linear(rows, options={"model.refit": False})
    assert accuracy(model, rows) == 100 > accuracy(plain, rows)
    recorded = model.evaluate()
    assert recorded == plain.evaluate() | {"recorded": True} and recorded["accuracy"] < 80
    assert "recorded in training" in caplog.text
    assert "as recorded" in comix("evaluate", model.folder, "--own-test").out
    assert model.evaluate([*rows, ("naya", "x")])["trained_on"] == 200
    assert plain.evaluate(rows)["examples"] == plain.run.parts["test"]["examples"]
    given = linear({"train": rows[:100], "dev": rows[100:150], "test": rows[150:]})
    assert (given.run.refitted, given.evaluate(rows)["examples"]) == ([], 50)


def test_a_cheap_transformer_is_trained_again_and_only_at_a_chain_s_end(tuned):
    rows = messages(100)
    once, twice = tuned(rows), tuned(rows, refit_tokens=50_000)
    assert (once.run.refitted, twice.run.refitted) == (["linear"], ["transformer", "linear"])
    assert once.run.scores == twice.run.scores and accuracy(twice, rows) == 100
    assert once.run.files["model.safetensors"] != twice.run.files["model.safetensors"]
    lineage = tuned(rows, chain="finetune,finetune").run.lineage
    assert [run.refitted for run in lineage] == [[], ["linear"]]


def test_a_model_folder_does_not_depend_on_the_codes_in_its_rows(tuned, comix, caplog, monkeypatch):
    """So no guess at one can be tested against it."""
    codes = [
        row
        for row in rows_of("otp.csv")
        if any(len(w) == 6 and w.isdecimal() for w in row[0].split())
    ]
    assert codes
    parts = {"dev": messages(20, seed=1), "test": messages(20, seed=2)}

    def rows(secret):
        private = (
            f"otp {secret} mail a{secret[:2]}@b.example @u{secret[:2]} www.c.example/{secret[:2]}"
        )
        return parts | {"train": [*messages(60), *[(private, "app")] * 3]}

    for train in linear, tuned:
        first, second = train(rows("482913")), train(rows("775104"))
        assert first.run.files == second.run.files
    model = linear("otp.csv")
    assert {file.name for file in model.folder.iterdir()} == {
        "README.md",
        "blend.json",
        "details.json",
        "linear.safetensors",
        "run.json",
    }
    shared = shutil.copytree(model.folder, Path("far/away/model")).absolute()
    monkeypatch.chdir("far")
    assert comix_pl.load(shared).evaluate(CASES / "otp.csv")["trained_on"] == 0
    assert "is not known here" in caplog.text
    assert comix_pl.load(shared).evaluate()["accuracy"] == model.run.scores["test/accuracy"]


def test_an_export_of_format_2_leaves_its_fingerprints_behind(comix):
    assert (
        comix("export", FIXTURES / "format-2/sentiment", "out", "--precision=float32").status == 0
    )
    assert not Path("out/trained_on.bin").exists()
    train = FIXTURES.parents[1] / "data/sample/sentiment/train.tsv"
    assert "--keep-trained" in comix("evaluate", "out", train).err


@pytest.mark.parametrize("kind", ["linear", "tuned"])
@pytest.mark.parametrize("labels", [["fraud"], ["app", "fraud"]])
def test_going_on_learns_a_small_file_and_forgets_nothing(kind, labels, tuned, write, caplog):
    old = write("old.tsv", "".join(f"{text}\t{label}\n" for text, label in messages(300)))
    parent = linear(old) if kind == "linear" else tuned(old)
    old.unlink()
    more = [(text, label.upper()) for text, label in messages(16, labels, seed=3)]
    if kind == "linear":
        model = comix_pl.train(parent=parent.folder, data=more)
    else:
        model = tuned(more, parent=parent.folder)
    assert model.labels == ("FRAUD", *OLD)
    assert accuracy(model, messages(200, seed=9)) >= 98
    assert accuracy(model, [(t, "FRAUD") for t, _ in messages(50, ["fraud"], seed=9)]) >= 90
    assert model.run.learned_from == 316 and "without FROM" in caplog.text


def test_a_tagger_goes_on_with_a_new_tag(tuned):
    def sentences(names, tag):
        return [([word, name, "ko"], ["O", tag, "O"]) for name in names for word in FILLER]

    old = sentences(["Riya", "Aman", "Neha"], "B-PER") + sentences(["Pune", "Goa"], "B-LOC")
    more = sentences(["Jio"], "B-ORG")
    for model in (
        linear(more, "ner", parent=linear(old, "ner").folder),
        tuned(more, "ner", parent=tuned(old, "ner").folder),
    ):
        tags = model.predict(["kya Riya ko", "aaj Goa ko", "bhai Jio ko"])
        assert [sentence[1] for sentence in tags] == ["B-PER", "B-LOC", "B-ORG"]


def test_a_model_that_is_named_as_the_backbone_keeps_no_labels(tuned):
    other = [(text, "xy"[n % 2]) for n, (text, _) in enumerate(messages(30, seed=4))]
    given = {"chain": "none", "profile": "sample", "options": {"data.tokens": 300}}
    model = comix_pl.train(
        task="classification", data=other, backbone=tuned(messages(60)).folder, **given
    )
    assert model.labels == ("x", "y") and Run.load(model.folder).learned_from == 30


def test_the_own_test_part_does_not_replace_a_set_of_the_same_name(comix):
    comix("chain", "linear", "--task=sentiment")
    result = comix("evaluate", "runs/latest", "sample", "--own-test", "--json")
    assert list(json.loads(result.out)) == ["sample", "sample (own test)"]


def test_a_linear_model_is_the_same_on_two_devices(comix):
    for runs, devices in (("alone", 1), ("shared", 2)):
        options = "--task=sentiment", f"--runs={runs}", f"--devices={devices}"
        assert comix("chain", "linear", *options).status == 0
    alone, shared = (Run.load(Path(runs, "latest")) for runs in ("alone", "shared"))
    assert alone.scores == shared.scores


def test_a_model_that_goes_on_from_format_2_still_warns_of_its_hashes(chain, write):
    model = FIXTURES / "format-2/blend"
    for word in ("zabardast", "jhakaas"):
        rows = write(f"{word}.csv", f"text,label\n{word} hai,positive\n{word} nahi,negative\n")
        model = chain("finetune", "--from", model, "--data", rows, "--data.tokens=100")
        assert "testing guesses" in chain.log
