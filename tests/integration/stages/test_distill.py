"""The shared stage, and the classifiers that stand on it."""

import json
import os
import shutil
from itertools import cycle
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from places import ROOT

import comix_pl
from comix_pl.deploy.server import make_app
from comix_pl.prediction.linear import Blend
from comix_pl.runs import Run

SAMPLE = ROOT / "data/sample"
QUICK = "--distill.data.tokens=600", "--data.tokens=600", "--data.validations=1"
WORDS = {"water": "paani", "house": "ghar", "book": "kitaab", "milk": "doodh"}
FRAMES = {
    "I want the {}": "mujhe {} chahiye",
    "where is the {}": "{} kahan hai",
    "this is my {}": "yeh mera {} hai",
    "give me the {}": "mujhe {} do",
    "that {} is good": "woh {} accha hai",
}


def cached_models():
    return sorted(Path(os.environ["COMIX_CACHE"], "models").glob("distill-*"))


def csv(write, name, rows):
    return write(name, "text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))


def test_english_rows_teach_a_classifier_their_translations(chain, write):
    pairs = [
        f"{english.format(word)}\t{mixed.format(translation)}\n"
        for english, mixed in FRAMES.items()
        for word, translation in WORDS.items()
    ]
    write("pairs.tsv", "en\thi\n" + "".join(pairs))
    endings = "please", "now", "today", "again", "here", "there", "too", "first", "soon", "friend"
    rows = [(f"{frame.format(w)} {end}", w) for frame in FRAMES for w in WORDS for end in endings]
    job = "--task=classification", "--data", csv(write, "rows.csv", rows), "--parallel=pairs.tsv"
    probing = "--model.probe=true", "--model.lr=1e-6", "--model.predictor=transformer"
    options = *job, *probing, "--data.tokens=300", "--data.validations=1"
    distilling = (
        "--distill.data.tokens=40000",
        "--distill.model.lr=3e-3",
        "--distill.data.english_share=1",
    )

    def accuracy(folder):
        messages = {frame.format(WORDS[word]): word for frame in FRAMES.values() for word in WORDS}
        answers = comix_pl.load(folder).predict(list(messages))
        return sum(map(str.__eq__, answers, messages.values())) / len(messages)

    distilled = chain("distill,finetune", *options, *distilling, kind="bert")
    assert "the rows are English" in chain.log
    assert "synthetic/f1_weighted" in Run.load(distilled).scores
    assert "translated one by one" in (distilled / "README.md").read_text("utf-8")
    assert accuracy(distilled) >= 0.8
    head_alone = chain("distill,finetune", *options, *distilling, "--data.tokens=0", kind="bert")
    assert accuracy(head_alone) >= 0.8
    assert accuracy(chain("finetune", *options, kind="bert")) <= 0.5


def test_a_second_file_in_another_folder_reuses_it(chain, monkeypatch, tmp_path):
    parents = []
    jobs = {"ours": ("sentiment", 1, "train"), "theirs": ("classification", 2, "test")}
    for name, (task, seed, part) in jobs.items():
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        shutil.copy(SAMPLE / f"sentiment/{part}.tsv", f"{name}.tsv")
        job = f"--task={task}", f"--seed={seed}", f"--data={name}.tsv"
        parents.append(Run.load(chain("distill,finetune", *job, *QUICK, kind="bert")).parent)
        assert ("step 1 of 2" in chain.log) == (name == "ours")
        assert "the rows are English" not in chain.log
    [shared] = cached_models()
    assert parents[0] == parents[1] and parents[0]["id"] == shared.name
    assert "ours" not in (shared / "run.json").read_text("utf-8")


def test_its_hash_covers_its_text_and_its_settings(chain, write):
    write("pairs.tsv", "en\thi\ncold water\tठंडा पानी\nmy house\tमेरा घर\n")
    for change in ([], ["--parallel=pairs.tsv"], ["--model.lr=1e-3"], ["--seed=5"], ["--task=ner"]):
        chain("distill", "--task=sentiment", "--data.tokens=300", *change, kind="bert")
    assert len(cached_models()) == 3
    assert Path("runs/latest").resolve() in cached_models()


def test_a_test_row_in_its_text_is_left_out_and_counted(chain, comix, write):
    english = (SAMPLE / "parallel.tsv").read_text("utf-8").splitlines()[1].split("\t")[1]
    shutil.copytree(SAMPLE / "sentiment", "rows")
    with Path("rows/test.tsv").open("a", encoding="utf-8") as file:
        file.write(f"{english}\tneutral\n")
    folder = chain("distill,finetune", "--task=sentiment", "--data=rows", *QUICK, kind="bert")
    assert "1 test examples were trained on before" in chain.log
    assert Run.load(folder).parts["test"]["examples"] == 24
    [result] = json.loads(comix("evaluate", folder, "rows/test.tsv", "--json").out).values()
    assert (result["examples"], result["trained_on"]) == (24, 1)
    assert "has changed" not in comix("evaluate", folder, "--own-test").err


def test_a_smaller_student_learns_from_the_whole_teacher(chain, monkeypatch):
    from comix_stages.distill import module

    depths = set()
    embed = module.teacher_embeddings

    def watched(model, sentences):
        depths.add(len(model.family.layers(model.base)))
        return embed(model, sentences)

    monkeypatch.setattr(module, "teacher_embeddings", watched)
    options = "--task=sentiment", "--distill.model.student_layers=1", *QUICK
    folder = chain("distill:small,finetune", *options, kind="bert")
    assert json.loads((folder / "config.json").read_bytes())["num_hidden_layers"] == 1
    assert depths == {2}


def test_it_must_come_first(chain):
    assert "must come first" in chain("mlm,distill", "--task=ner", kind="bert", status=1).err


def test_made_by_name_it_is_passed_on(chain, comix):
    shared = chain("distill", "--task=sentiment", "--data.tokens=300", kind="bert")
    result = comix("chain", "default", "--task=sentiment", "--data.tokens=300")
    assert f"it builds on {shared}" in result.err
    assert Run.load(Path("runs/latest")).parent["id"] == shared.name


def test_two_devices_give_the_same_model(chain, monkeypatch):
    losses = []
    for devices in (1, 2):
        monkeypatch.setenv("COMIX_CACHE", f"cache{devices}")
        options = "--data.tokens=2000", "--trainer.precision=32-true", f"--devices={devices}"
        losses.append(Run.load(chain("distill", *options, kind="bert")).scores["val/loss"])
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "distill,finetune"),
        (["--pair=ta-en"], "distill,finetune"),
        (["--pair=gu-en"], "finetune"),
        (["--pair=gu-en", "--parallel=gu.tsv"], "distill,finetune"),
        (["--backbone=another/model"], "finetune"),
        (["--unlabelled=rows.tsv"], "distill,finetune,selftrain,finetune"),
    ],
)
def test_the_default_chain_of_a_classifier(comix, write, flags, expected):
    write("gu.tsv", "en\tgu\ncold water\tઠંડુ પાણી\n")
    shutil.copy(SAMPLE / "sentiment/train.tsv", "rows.tsv")
    job = "--task=classification", "--data=rows.tsv", "--until=finetune", "--dry-run"
    result = comix("chain", "default", *job, *flags)
    assert result.status == 0, result.err
    assert f"chain: {expected}, from" in result.err


@pytest.mark.parametrize(
    ("frames", "count", "expected"),
    [
        (FRAMES.values(), 3001, "finetune"),
        (FRAMES.values(), 3000, "distill,finetune"),
        (FRAMES.keys(), 3001, "distill,finetune"),
    ],
)
def test_thousands_of_mixed_rows_need_no_shared_stage(comix, write, frames, count, expected):
    pairs = (f"{en.format(w)}\t{hi.format(WORDS[w])}\n" for en, hi in FRAMES.items() for w in WORDS)
    write("pairs.tsv", "en\thi\n" + "".join(pairs))
    numbered = zip(range(count), cycle(frames))
    rows = [(frame.format(number), "ab"[number % 2]) for number, frame in numbered]
    job = "--task=classification", "--data", csv(write, "rows.csv", rows), "--parallel=pairs.tsv"
    assert f"chain: {expected}, from" in comix("chain", "default", *job, "--dry-run").err


def test_unlabelled_messages_have_a_step_of_their_own(chain, write):
    write("messages.txt", "yeh phone bekaar nikla\nkya mast din tha yaar\n")
    job = "--task=sentiment", "--unlabelled=messages.txt"
    assert "this chain lacks" in chain("finetune", *job, kind="bert", status=1).err
    steps = "distill,finetune,selftrain,finetune"
    folder = chain(steps, *job, *QUICK, "--selftrain.data.confidence=0", kind="bert")
    distill, _, selftrain, _ = Run.load(folder).lineage
    assert (distill.sets, selftrain.sets) == (["sample"], ["messages.txt"])
    assert selftrain.scores["made/examples"] == 2


def test_auto_abstains_on_off_topic_text_everywhere(chain, comix, write):
    endings = "please", "now", "today", "again", "here", "there"
    rows = [(f"{frame.format(w)} {end}", w) for frame in FRAMES for w in WORDS for end in endings]
    job = "--task=classification", "--data", csv(write, "rows.csv", rows)
    folder = chain("finetune", *job, "--data.tokens=300", "--model.predictor=linear", kind="bert")
    assert comix("export", folder, "exported", "--precision=float32").status == 0
    texts = ["where is the milk friend", "stock prices fell sharply", ""]
    expected = ["milk", None, ""]
    for model in map(comix_pl.load, (folder, "exported")):
        assert model.predict(texts, threshold="auto") == expected
        assert None not in model.predict(texts)
        with TestClient(make_app(model, None, None, 32, "auto")) as client:
            assert client.post("/predict", json={"inputs": texts}).json()["predictions"] == expected
    file = write("texts.txt", "\n".join(texts[:2]))
    assert comix("predict", folder, file, "--threshold=auto").out == "milk\n\n"


def test_auto_says_why_a_model_has_no_level():
    model = comix_pl.load(ROOT / "tests/fixtures/format-2/blend")
    with pytest.raises(comix_pl.ComixError, match="Train it again"):
        model.predict(["kya haal"], threshold="auto")


def test_only_a_model_that_stands_on_it_is_told_of_english_rows(chain, comix, backbone):
    job = "--task=sentiment", "--data", SAMPLE / "sentiment-en/train.tsv", *QUICK[1:]
    start = "--profile=sample", "--backbone", backbone("bert")
    assert comix("compare", "distill", *job, *start, QUICK[0]).status == 0
    flags = {Run.load(f).chain: Blend.find(f).has_english_rows for f in Path("runs").glob("fine*")}
    assert flags == {"finetune": False, "distill,finetune": True}
    [shared] = cached_models()
    assert Blend.find(chain("finetune", *job, "--from", shared, "--seed=2")).has_english_rows


def test_an_empty_unlabelled_file_is_refused_before_training(comix, write):
    job = "--task=sentiment", "--unlabelled", write("empty.txt", "")
    assert "no text to label" in comix("chain", "default", *job, "--dry-run").err
