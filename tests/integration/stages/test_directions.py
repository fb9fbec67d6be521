"""Translating into English, and what a translation must copy."""

import json
from pathlib import Path

from places import FIXTURES

import comix_pl
from comix_pl.data.generated import read_generated
from comix_pl.data.store import Store
from comix_pl.prediction.loading import load_task
from comix_pl.runs import Run

QUICK = "--data.tokens=600", "--data.validations=1", "--model.beams=1"
BACK = "--direction=to-english"
REFUND = "Your refund of Rs 4,999 for order OD12345 will arrive by 5 March 😀"
REPLY = "@riya We have sent your order OD12345 😀"


def test_the_model_records_its_direction_and_reads_the_mixed_column(chain, comix, write):
    folder = chain("finetune", BACK, *QUICK, kind="indicbart")
    model, task = comix_pl.load(folder), load_task([folder])
    assert (model.task, model.direction) == ("translation", "to-english")
    tags = task.tokenizer.source([])[-1], task.tokenizer.target([])[0]
    assert task.tokenizer.subwords.convert_ids_to_tokens(tags) == ["<2hi>", "<2en>"]
    assert {
        "test/bleu",
        "echo/bleu",
    } <= model.run.scores.keys() and "test/phobleu" not in model.run.scores
    rows = [("Where is my phone?", "Mera phone kahan hai?"), ("It is hot.", "Garmi hai.")]
    for header in ("english\thinglish\n", ""):
        table = write("a.tsv", header + "\n".join(map("\t".join, rows)))
        printed = comix("predict", folder, table, "--json").out.splitlines()
        assert [json.loads(line)["source"] for line in printed] == [mixed for _, mixed in rows]
    assert model.evaluate()["chrf"] == model.run.scores["test/chrf"]
    assert comix_pl.load(chain("finetune", "--from", folder, *QUICK)).direction == "to-english"


def test_the_other_stages_follow_the_direction(chain, write, monkeypatch):
    from comix_stages.finetune.datamodule import FinetuneData

    trained, plan = [], FinetuneData.plan
    monkeypatch.setattr(
        FinetuneData, "plan", lambda data: (trained.append(data.examples[0]), plan(data))
    )
    write("new.txt", "kal milte hain yaar\naaj chutti hai kya")
    options = "--dkga.data.tokens=300", "--mix.data.most=9", "--selftrain.data.text=new.txt"
    run = Run.load(chain("dkga,mix,finetune,selftrain,phonetic,finetune", BACK, *options, *QUICK))
    waiting = read_generated(Path("runs", run.lineage[1].id), Store(Path("data")))
    made = {(example.target, example.source) for example in waiting}
    added = {(e.source, e.target) for e in trained[0][-5:]}
    assert added <= made
    assert run.lineage[0].id == chain("dkga", "--data.tokens=300").name
    assert "name the texts" in chain("finetune,selftrain", BACK, status=1).err


def test_a_direction_is_only_for_translation(chain):
    assert "is for translation" in chain("finetune", "--task=ner", BACK, status=1).err


def test_a_model_tries_again_to_copy_literals_and_what_it_loses_is_flagged(chain, comix, write):
    new = chain("finetune", *QUICK)
    free = chain("finetune", *QUICK, "--model.copy_literals=false")
    assert comix_pl.load(new).evaluate([(REPLY, "x")])["copied"] == 100
    assert comix_pl.load(free).evaluate([(REPLY, "x")])["copied"] == 0
    kept = json.loads(comix("predict", new, write("a.txt", REFUND), "--json").out)
    assert "OD12345" in kept["placed"] and "OD12345" in kept["prediction"] and "lost" not in kept
    for folder in free, FIXTURES / "format-1/translation":
        result = comix("predict", folder, write("a.txt", REPLY), "--json")
        assert "OD12345" in json.loads(result.out)["lost"]
        assert "1 of 1 translations lack" in result.err
