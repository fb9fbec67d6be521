"""Exports predict as their originals do, without torch, and are int8 only where that holds."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from places import ROOT
from tiny import sample_text

import comix_pl
from comix_pl.deploy import export as choosing
from comix_pl.deploy import runtime_files as forms
from comix_pl.prediction.loading import load_task
from comix_pl.runs import Run

FIXTURES = ROOT / "tests/fixtures"
TEXTS = [*sample_text()[:6], "", "😀 नमस्ते <s>", " ".join(sample_text()[:30])]
BRIEF = "--data.tokens=600", "--data.validations=1"


@pytest.fixture
def export(comix):
    def export(folder, *options, out="out"):
        result = comix("export", folder, out, *options)
        assert result.status == 0, result.err
        export.printed = result.out
        return json.loads(Path(out, "export.json").read_bytes())

    return export


@pytest.fixture
def translator(chain):
    return lambda kind="bart": chain("finetune", *BRIEF, "--model.beams=1", kind=kind)


def in_new_process(code, folder="."):
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("steps", "task", "kind"),
    [
        ("phonetic,finetune", "ner", "albert"),
        ("finetune", "nli", "bert"),
        ("finetune", "ner", "xlmr"),
        ("finetune", "qa", "electra"),
    ],
)
def test_an_encoder_gives_the_same_answers_and_confidences(chain, export, steps, task, kind):
    brief = BRIEF + ("--phonetic.data.tokens=600",) * ("phonetic" in steps)
    folder = chain(steps, f"--task={task}", *brief, kind=kind)
    assert export(folder, "--precision=float32")["runtime"] == "onnx"
    texts = TEXTS + sample_text()[6:20]  # so that some have the same length
    inputs = texts if task == "ner" else list(zip(texts, texts[::-1], strict=True))
    original, exported = comix_pl.load(folder), comix_pl.load("out")
    assert exported.predict(inputs) == original.predict(inputs)
    if task != "qa":
        ours, theirs = (numpy.vstack(own.predict_proba(inputs)) for own in (exported, original))
        numpy.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert exported.evaluate() | {"mistakes": 0} == original.evaluate() | {"mistakes": 0}


@pytest.mark.parametrize(
    ("kind", "runtime"),
    [
        ("bart", "ctranslate2"),
        ("indicbart", "ctranslate2"),
        ("m2m_100", "ctranslate2"),
        ("t5", "ctranslate2"),
        ("llama", "onnx"),
    ],
)
def test_a_translator_writes_the_same_text(translator, export, kind, runtime):
    folder = translator(kind)
    assert export(folder, "--precision=float32")["runtime"] == runtime
    assert comix_pl.load("out").predict(TEXTS[:8]) == comix_pl.load(folder).predict(TEXTS[:8])
    exported, original = (
        task.model.likelihoods(task.read(TEXTS[0]), list(map(task.read, TEXTS[1:4])))
        for task in (load_task(["out"]), load_task([folder]))
    )
    assert exported == pytest.approx(original, rel=1e-3)


def test_whole_words_and_common_ones_go_through_a_chain_and_an_export(chain, export, backbone):
    mixing = "--mt.data.mixed=true", "--mt.data.common_words=60", "--mt.data.tokens=600"
    folder = chain("mt,finetune", "--backbone.whole_words=true", *mixing, *BRIEF, "--model.beams=1")
    assert "keep a rare word when mixed" in chain.log
    stock_size = json.loads((backbone() / "config.json").read_bytes())["vocab_size"]
    assert export(folder, "--precision=float32")["text_size"] > stock_size
    assert comix_pl.load("out").predict(TEXTS[:4]) == comix_pl.load(folder).predict(TEXTS[:4])


def test_an_export_into_english_reads_and_writes_whole_words_as_its_model(chain, export):
    flags = "--direction=to-english", "--backbone.whole_words=true", "--model.beams=1"
    folder = chain("finetune", *flags, *BRIEF)
    export(folder, "--precision=float32")
    tasks = load_task(["out"]), load_task([folder])
    words = sorted(tasks[1].tokenizer.whole_words)
    assert sorted(tasks[0].tokenizer.whole_words) == words
    exported, original = (
        task.model.likelihoods(task.read("bahut acha"), [task.read(words[-1]), task.read("very")])
        for task in tasks
    )
    assert exported == pytest.approx(original, rel=1e-3)


def test_a_stored_phonetic_translator_stays_exact_with_no_data_to_tell_by(export):
    folder = Path(shutil.copytree(FIXTURES / "format-1/translation", "model"))
    record = json.loads((folder / "run.json").read_bytes())
    record["inputs"]["data"] = "gone.tsv"
    (folder / "run.json").write_text(json.dumps(record))
    assert (export(folder)["precision"], "no data to tell" in export.printed) == ("float32", True)
    for beams in (1, 4):
        exported, original = (
            comix_pl.load(f).predict(TEXTS[:8], beams=beams) for f in ("out", folder)
        )
        assert exported == original


def test_int8_is_kept_only_if_it_loses_at_most_half_a_point(translator, export, monkeypatch):
    folder = translator()
    for scores, precision in {(20, 19.5): "int8", (20, 19.4, 20): "float32"}.items():
        left = iter(scores)
        monkeypatch.setattr(choosing, "main_score", lambda *_, left=left: ("bleu", next(left)))
        assert export(folder)["precision"] == precision  # each replaces the last
        assert f"model 20.00, export {scores[-1]:.2f}" in export.printed
    assert comix_pl.load("out").predict(TEXTS[:4]) == comix_pl.load(folder).predict(TEXTS[:4])


def test_an_int8_translation_ignores_the_rest_of_its_batch(translator, export):
    export(translator(), "--precision=int8")
    exported, texts = comix_pl.load("out"), sample_text()[:24]
    for beams in (1, 3):
        alone = [exported.predict([text], beams=beams)[0] for text in texts]
        assert exported.predict(texts, beams=beams) == alone


@pytest.mark.parametrize(("least", "precision"), [(90, "int8"), (100.1, "float32")])
def test_an_encoder_is_int8_by_its_agreement_on_many_texts(export, monkeypatch, least, precision):
    monkeypatch.setattr(choosing, "LEAST_AGREEMENT", least)
    monkeypatch.setattr(choosing, "MOST_LOST", -100)  # a score does not decide
    made = export(FIXTURES / "format-2/sentiment")
    assert (made["precision"], made["check"]["texts"]) == (precision, 1000)
    assert not Path("out/trained_on.bin").exists()


def test_an_int8_classifier_is_close_needs_no_torch_and_ignores_the_rest_of_its_batch(export):
    folder = FIXTURES / "format-2/sentiment"
    export(folder, "--precision=int8")
    original, exported = (comix_pl.load(f).predict_proba(TEXTS) for f in (folder, "out"))
    numpy.testing.assert_allclose(exported, original, atol=0.02)
    assert not numpy.allclose(exported, original, atol=1e-7, equal_nan=True)
    model, texts = comix_pl.load("out"), sample_text()[:60]
    alone = [model.predict_proba([text])[0] for text in texts]
    numpy.testing.assert_array_equal(model.predict_proba(texts), alone)
    assert str(ROOT).encode() not in Path("out/model.onnx").read_bytes()

    [example] = re.findall(r"```python\n(.*?)```", Path("out/README.md").read_text("utf-8"), re.S)
    example += "comix_pl.load('.').evaluate('sample')\n"
    example += "import sys; assert not {'torch', 'transformers'} & sys.modules.keys()"
    assert in_new_process(example, "out").strip("[']\n") in comix_pl.load("out").labels


def test_a_conversion_that_changes_the_outputs_leaves_nothing(translator, comix, monkeypatch):
    def load_model(converter, *_, **__):
        net = original(converter)
        net.config.activation_function, net.config.normalize_before = "relu", False
        net.model.decoder.embed_scale = 30.0
        return net

    folder, original = translator(), forms._Converter.load_model
    monkeypatch.setattr(forms._Converter, "load_model", load_model)
    assert "its outputs change even in float32" in comix("export", folder, "out").err
    assert not list(Path().glob("*out*")) + list(Path().glob(".partial*"))


def test_what_cannot_be_done_with_an_export_is_refused(translator, export, comix, write):
    folder = translator()
    export(folder, "--precision=float32")
    write("notes/mine.txt", "keep me")
    for arguments, message in {
        ("export", "out", "again"): "is an export already",
        ("export", folder, "notes"): "holds mine.txt",
        ("export", folder, folder): "no part of an export",
        ("chain", "finetune", "--from=out"): "only predicts",
        ("predict", "out", "--device=cuda"): "runs on the CPU",
        ("predict", "out", "--with", folder): "not their exports",
    }.items():
        result = comix(*arguments)
        assert (result.status, message in result.err) == (1, True), result.err
    write("out/README.md", "license: mit")
    assert "has been edited" in comix("export", folder, "out").err
    assert Run.load(Path("out")).id == Run.load(folder).id
    with Path("out/model.bin").open("ab") as file:
        file.write(b"0")
    assert "model.bin is not as it was written" in comix("predict", "out").err


@pytest.mark.parametrize(("command", "module"), [("export", "ctranslate2"), ("serve", "fastapi")])
def test_a_missing_extra_gives_the_line_that_installs_it(comix, monkeypatch, command, module):
    for name in [name for name in sys.modules if name.startswith((module, "comix_pl.deploy"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    result = comix(command, FIXTURES / "format-2/sentiment", *["out"] * (command == "export"))
    assert f'pip install ".[{command}]"' in result.err


@pytest.mark.parametrize("number", [0, 1])
def test_the_manual_s_examples_with_the_runtime_alone(chain, export, capsys, number):
    task, kind, text = [
        ("sentiment", "bert", "khana mast tha"),
        ("translation", "bart", "Where is my phone?"),
    ][number]
    own = "--model.predictor=transformer", "--model.no_repeat_ngram_size=0"
    folder = chain("finetune", f"--task={task}", *BRIEF, *own, kind=kind)
    export(folder, "--precision=float32", out="exported")
    page = (ROOT / "docs/guides/shipping.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[number], {})
    [ours] = comix_pl.load("exported").predict([text])
    assert ours
    assert capsys.readouterr().out[:12].strip() == ours[:12].strip()
