"""What a model folder offers besides its weights, and what training says about its data."""

from pathlib import Path

import transformers
from huggingface_hub import ModelCard
from places import FIXTURES, ROOT

import comix_pl
from comix_pl.data.catalogue import Entry, catalogue
from comix_pl.runs import Run

SAMPLE = ROOT / "data/sample/sentiment/train.tsv"


def test_the_card_has_task_data_licences_scores_and_lineage(chain, write, monkeypatch):
    monkeypatch.setitem(catalogue().sets, "sample-hi", Entry("sentiment", "A Lab", "CC BY-NC", {}))
    monkeypatch.setattr("comix_pl.data.datasets.catalogue", catalogue.__wrapped__)
    data = write("<b>[mine](x)|.tsv", SAMPLE.read_text("utf-8"))
    budgets = [f"--{step}.data.tokens=600" for step in (1, 2)]
    folder = chain(
        "intermediate,finetune", "--task=sentiment", f"--data={data}", *budgets, kind="bert"
    )
    run, (_, header, card) = (
        Run.load(folder),
        (folder / "README.md").read_text("utf-8").split("---\n"),
    )
    metadata = ModelCard.load(folder / "README.md").data
    assert (metadata.pipeline_tag, metadata.language) == ("text-classification", ["hi", "en"])
    assert metadata["data_licenses"]["sample-hi"] == "CC BY-NC"
    scores = {own.metric_type: own.metric_value for own in metadata.eval_results}
    assert scores["accuracy"] == round(run.scores["test/accuracy"], 2)
    assert "mine" not in header
    assert f"| test/accuracy | {run.scores['test/accuracy']:.2f} |" in card
    assert "| sample-hi | A Lab | CC BY-NC |" in card
    assert r"| \<b\>\[mine\](x)\|.tsv | supplied by the trainer | not known |" in card
    assert f"| intermediate | {run.parent['id']} | sample-en, sample-hi |" in card


def test_a_text_only_classifier_works_in_a_pipeline():
    folder = FIXTURES / "format-1/sentiment"
    texts = [row.split("\t")[0] for row in SAMPLE.read_text("utf-8").splitlines()[1:30]]
    labels = [
        result["label"]
        for result in transformers.pipeline("text-classification", str(folder))(texts)
    ]
    assert labels == comix_pl.load(folder).predict(texts)
    assert len(set(labels)) == 3


def test_overlap_and_placeholder_labels_are_told_of(chain, comix, write):
    header, *rows = SAMPLE.read_text("utf-8").splitlines()
    write("set/train.tsv", "\n".join([header, *rows[:40]]))
    write("set/dev.tsv", "\n".join([header, *rows[37:50]]))
    write("set/test.tsv", "\n".join(f"{row.split(chr(9))[0]}\tneutral" for row in rows[48:60]))
    folder = chain("finetune", "--task=sentiment", "--data=set", "--data.tokens=300", kind="bert")
    assert chain.log.count("placeholder") == 1
    assert Run.load(folder).parts["test"]["examples"] == 13
    assert "every example has 'neutral'" in comix("evaluate", folder, "set/test.tsv").err
    write("set/test.tsv", "\n".join([header, *rows[48:60]]))
    chain("finetune", "--task=sentiment", "--data=set", "--data.tokens=300", kind="bert")
    assert "3 training examples share a text with validation and are left out" in chain.log
    assert "2 test examples share a text with validation" in chain.log


def test_a_name_on_the_hub_predicts_and_trains_on(chain, comix, write, monkeypatch):
    """From the Hub's cache, whose files are links, since the tests are offline."""
    folder, repository = (
        FIXTURES / "format-2/sentiment",
        Path("cache/models--lab--moods").absolute(),
    )
    snapshot = repository / "snapshots" / write(repository / "refs/main", "0" * 40).read_text()
    snapshot.mkdir(parents=True)
    for file in folder.iterdir():
        (snapshot / file.name).symlink_to(file)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "cache")
    texts = ["khana mast tha", "bekaar"]
    assert comix_pl.load("lab/moods").predict(texts) == comix_pl.load(folder).predict(texts)
    child = Run.load(chain("finetune", "--from", "hf:lab/moods", "--data.tokens=600"))
    assert child.parent["id"] == Run.load(folder).id
    assert "could be fetched from the Hugging Face Hub" in comix("predict", "lab/other").err
    Path("lab").mkdir()
    for path in ("lab/moods", "runs/typo"):
        assert "not a comix model folder" in comix("predict", path).err
