"""Every task through the command line, on tiny backbones."""

import json
import re
from importlib.resources import files
from pathlib import Path
from statistics import fmean

import pytest
import transformers
from tiny import ENCODERS
from warm import Python

import comix_pl
from comix_pl.data.generated import read_generated
from comix_pl.data.store import Store
from comix_pl.runs import Run
from comix_pl.training.assembly import Assembly

SAMPLE = Path(str(files("comix_sample")))
QUICK = ["--data.tokens=1200", "--data.validations=1", "--model.lr=3e-3"]
FITTING = [
    *((task, kind) for task in ("translation", "summarization") for kind in ("bart", "mbart")),
    *((task, kind) for task in ("sentiment", "ner", "nli", "qa") for kind in ENCODERS),
]
PREDICT = """
import json, sys, comix_pl
with open(sys.argv[1]) as jobs:
    print(json.dumps([comix_pl.load(folder).predict(texts) for folder, texts in json.load(jobs)]))
"""


@pytest.mark.parametrize("task", dict(FITTING))
def test_a_task_reloads_in_a_new_process_with_the_same_predictions(chain, monkeypatch, task):
    """On every family that fits, with and without phonetics."""
    asked, expected, trained = [], [], Assembly.trained

    def predict_in_memory(assembly):
        data = assembly.datamodule
        if assembly.module.model.task:
            asked.append([data.task.input_of(e) for e in data.inputs.splits.test[:8]])
            expected.append(data.task.predict(asked[-1]))
        return trained(assembly)

    monkeypatch.setattr(Assembly, "trained", predict_in_memory)
    folders = []
    for kind in (kind for fits, kind in FITTING if fits == task):
        options = f"--task={task}", *QUICK, "--model.beams=1"
        folders.append(chain("finetune", *options, kind=kind))
        budget = f"--phonetic.data.tokens={600 * (kind in ENCODERS)}"
        folders.append(chain("phonetic:nogate,finetune", *options, budget, kind=kind))
    Path("jobs").write_text(json.dumps(list(zip(map(str, folders), asked, strict=True))))
    assert json.loads(Python("-c", PREDICT, "jobs").success().stdout) == expected
    assert any(any(outputs) for outputs in expected)


@pytest.mark.parametrize(
    ("task", "kind", "score", "least"),
    [
        ("sentiment", "distilbert", "accuracy", 90),
        ("nli", "bert", "accuracy", 90),
        ("ner", "roberta", "f1_entity", 80),
        ("qa", "albert", "f1", 50),
    ],
)
def test_a_task_is_learned_and_the_commands_serve_it(chain, comix, task, kind, score, least):
    options = "--data.tokens=60000", "--data.most_epochs=30", "--model.lr=4e-3", "--model.dropout=0"
    options += "--model.select_by=last", "--model.predictor=transformer"
    folder = chain("finetune", f"--task={task}", *options, kind=kind)
    [train] = (SAMPLE / task).glob("train.*")
    scores = json.loads(
        comix("evaluate", folder, train, "--own-test", "--keep-trained", "--json").out
    )
    assert scores[str(train)][score] > least
    assert scores["sample"][score] == Run.load(folder).scores[f"test/{score}"]
    assert ("confusion" in scores["sample"]) == (score == "accuracy")

    examples = comix("inspect", "--task", task, train, "--json").out.splitlines()
    assert f"{len(examples)} examples" in comix("inspect", "--task", task, train).out
    assert len(comix("predict", folder, train).out.splitlines()) == len(examples)
    alone = comix("predict", folder, train, "--json").out
    untrained = chain("finetune", f"--task={task}", "--data.tokens=0", kind=kind)
    printed = [
        comix("predict", *models, train, "--json").out
        for models in ([untrained], [untrained, "--with", folder], [folder, "--with", untrained])
    ]
    assert printed[0] != printed[1] == printed[2] and printed[0] != alone


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ("dkga", "bert"),
        ("dkga:mask", "albert"),
        ("wsg", "roberta"),
        ("phonetic", "xlmr"),
        ("mlm:switch", "distilbert"),
    ],
)
def test_an_encoders_pretraining_loss_falls(chain, logged, steps, kind):
    budget = "--data.tokens=30000", "--data.most_epochs=99", "--data.batch_tokens=600"
    chain(steps, "--task=sentiment", *budget, "--model.lr=5e-3", kind=kind)
    losses = [row["train/loss"] for row in logged]
    assert fmean(losses[-8:]) < fmean(losses[:8]) - 0.4


def test_a_plain_classifier_works_in_a_stock_pipeline(chain):
    options = "--task=sentiment", "--model.predictor=transformer", *QUICK
    folder, texts = chain("finetune", *options, kind="bert"), ["mast hai", "no"]
    stock = transformers.pipeline("text-classification", str(folder))(texts)
    assert [found["label"] for found in stock] == comix_pl.load(folder).predict(texts)


def test_a_backbone_without_an_mlm_head_is_warned_of_and_refused_for_wsg(chain, load):
    model = load("bert")
    model.base.save_pretrained("bare")
    model.tokenizer.subwords.save_pretrained("bare")
    options = "--task=ner", "--backbone", "bare", *QUICK
    assert "MLM head" in chain("wsg", *options, status=1).err
    chain("dkga", *options)
    assert "no MLM head" in chain.log


@pytest.mark.parametrize("rule", ["--model.stop_accuracy=1", "--model.stop_loss=9"])
def test_a_stopping_rule_ends_training_with_no_validation_part(chain, logged, rule):
    [train] = (SAMPLE / "nli").glob("train.*")
    options = "--task=nli", f"--data={train}", "--data.validations=0", "--data.batch_size=2"
    folder = chain("finetune", *options, rule, kind="bert")
    assert len(logged) == 20
    assert "set aside for validation" not in chain.log
    assert "test/accuracy" in Run.load(folder).scores


def test_self_training_labels_new_text_and_the_next_step_trains_on_both(chain, write):
    # One target for all, so that a tiny model soon has something to say.
    write("task.tsv", "".join(f"Give me {n} pens.\ttheek hai\n" for n in range(40)))
    write("new.txt", "Bring the red box.\nGive me 7 pens.\nWe left early.\n")
    data = "--data=task.tsv", "--group-by=source", "--selftrain.data.text=new.txt"
    budget = "--data.tokens=6000", "--data.batch_size=4", "--model.lr=5e-3", "--model.beams=1"
    last = chain("finetune,selftrain,finetune", *data, *budget)
    counts = re.findall(r"comix: (\d+) training examples", chain.log)
    assert int(counts[1]) == int(counts[0]) + 2
    labelling = Run.load(last).parent
    made = read_generated(Path("runs", labelling["id"]), Store(Path("data")))
    assert {example.source for example in made} == {"Bring the red box.", "We left early."}
    teacher = comix_pl.load(Path("runs", labelling["parent"]["id"]))
    assert teacher.predict([e.source for e in made]) == [e.target for e in made]
    assert not read_generated(last, Store(Path("data")))


@pytest.mark.parametrize("kind", ["bart", "bert"])
def test_the_probe_prints_both_channels_and_plots_them(chain, comix, write, kind):
    task = "--task=translation" if kind == "bart" else "--task=ner"
    folder = chain("phonetic", task, "--data.tokens=0", kind=kind)
    write("pairs.csv", "word1,word2,group\nnahi,nhi,similar\nnahi,market,different\nkal,kal,$x^$\n")
    printed = comix("probe", folder, "pairs.csv", "--json", "--plot", "probe.png").out
    variant, other, same = map(json.loads, printed.splitlines())
    assert variant["text"] < 0.99 < same["text"]
    assert other["phonetic"] < same["phonetic"] == pytest.approx(1)
    assert other["phonetic"] < variant["phonetic"]
    assert Path("probe.png").read_bytes().startswith(b"\x89PNG")
    assert "phonetic" in comix("probe", folder, "pairs.csv").out


def test_a_prerequisite_that_is_not_in_the_chain_reads_no_data(comix, tmp_path):
    command = "chain", "finetune", "--task=ner", f"--data={tmp_path / 'missing.conll'}"
    skipped = comix(*command, "--pause-after=dkga")
    assert (skipped.status, skipped.out, skipped.err) == (0, "", "")
    assert "missing.conll is no file" in comix(*command).err
