"""Sets by their Hub names, against local folders of the same layout; and leaderboards' files."""

import json
from pathlib import Path

import datasets
import pytest
from places import FIXTURES, ROOT
from pyarrow import parquet

import comix_pl
from comix_pl.data.hub import hub_folder
from comix_pl.runs import Run

SAMPLE = ROOT / "data/sample"
STEP = "--data.tokens=1", "--data.validations=1"
RELATIONS = ["entailment", "neutral", "contradiction"]


@pytest.fixture
def publish(write, monkeypatch, tmp_path):
    """A folder that `datasets` takes for the Hub's set of that name."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")

    def publish(name, config, labels=None, **splits):
        listed = [{"split": split, "path": f"{config}/{split}-*"} for split in splits]
        card = {"configs": [{"config_name": config, "data_files": listed}]}
        write(f"{name}/README.md", f"---\n{json.dumps(card)}\n---\n")
        for split, rows in splits.items():
            table = datasets.Dataset.from_list(rows)
            table = (
                table.cast_column("label", datasets.ClassLabel(names=labels)) if labels else table
            )
            table.to_parquet(f"{name}/{config}/{split}-00000-of-00001.parquet")

    return publish


def inferences(word, count):
    return [
        {"premise": f"{word} {n} a", "hypothesis": f"{word} {n} b", "label": n % 3}
        for n in range(count)
    ]


def test_a_set_is_trained_on_and_found_again_by_its_name(chain, publish):
    splits = {"train": inferences("one", 30), "validation_matched": inferences("two", 6)}
    publish("lab/nli", "default", RELATIONS, **splits, validation_mismatched=inferences("ten", 9))
    model = comix_pl.load(chain("finetune", "--task=nli", "--data=hf:lab/nli", *STEP, kind="bert"))
    assert "validation_mismatched is not read" in chain.log
    assert (sorted(model.labels), model.evaluate()["examples"]) == (sorted(RELATIONS), 6)
    assert "cannot load hf:lab/none" in chain("finetune", "--data=hf:lab/none", status=1).err


def test_the_first_rows_of_a_split_are_streamed(publish, monkeypatch):
    publish("lab/big", "default", train=inferences("one", 50))
    monkeypatch.delattr(datasets.DatasetBuilder, "download_and_prepare")
    folder = hub_folder("hf:lab/big:default:train[:7]", Path("hub"))
    rows = parquet.read_table(folder / "train.parquet")
    assert rows.to_pylist() == inferences("one", 7)


def test_the_paper_profile_finds_multinli_and_its_hindi(chain, publish, write):
    publish("nyu-mll/multi_nli", "default", RELATIONS, train=inferences("one", 30))
    publish("facebook/xnli", "hi", RELATIONS, train=inferences("एक", 30))
    given = "--profile=paper", "--data=sample", "--lexicon", write("l.tsv", "एक\tek\t1\n")
    run = Run.load(chain("intermediate", "--task=nli", *given, *STEP, kind="bert"))
    assert run.sets[:2] == ["hf:nyu-mll/multi_nli", "hf:facebook/xnli:hi"]


def test_the_paper_profile_translates_squad(chain, publish, write, backbone):
    answers = {"text": ["Pune"], "answer_start": [0]}
    rows = [
        {"id": str(n), "title": "t", "context": f"Pune has {n}.", "question": f"Who {n}?"}
        | {"answers": answers}
        for n in range(12)
    ]
    publish("rajpurkar/squad", "default", train=rows)
    Path("facebook").mkdir()
    Path("facebook/m2m100_418M").symlink_to(backbone("m2m_100"))
    given = "--profile=paper", "--data=sample", "--lexicon", write("l.tsv", "एक\tek\t1\n")
    chain("intermediate", "--task=qa", *given, *STEP, kind="bert")
    assert Path("data/prepared/translations/translations.sqlite").exists()


def test_the_paper_profile_s_phonetic_mlm_is_on_samanantar(chain, publish, write):
    rows = [{"idx": n, "src": f"Water {n}", "tgt": f"पानी लाओ {n}"} for n in range(40)]
    publish("ai4bharat/samanantar", "hi", train=rows)
    given = "--profile=paper", "--data=sample", "--lexicon", write("l.tsv", "एक\tek\t1\n")
    run = Run.load(chain("phonetic", "--task=ner", *given, *STEP, kind="albert"))
    assert run.sets == ["hf:ai4bharat/samanantar:hi:train[:100000]"]
    assert "40 training examples" in chain.log


def test_gluecos_s_own_layout(chain, write):
    rows = (SAMPLE / "nli/train.tsv").read_text("utf-8").splitlines()
    write("NLI_EN_HI/XNLI-MT-1.0/multinli/multinli.train.en.tsv", "\n".join(rows))
    hidden = [row.rpartition("\t")[0] + "\tentailment" for row in rows[1:9]]
    write("NLI_EN_HI/XNLI-1.0/xnli.test.tsv", "\n".join([rows[0], *hidden]))
    parts = Run.load(chain("linear", "--task=nli", "--data=NLI_EN_HI")).parts
    assert sum(part["examples"] for part in parts.values()) == len(rows) - 1
    assert "passed over as a placeholder" in chain.log


def test_submissions(comix, write, chain):
    classifier = FIXTURES / "format-1/sentiment"
    tweets = write("test.txt", "meta\t20803\nmast\tHin\nhai\tHin\n\nmeta\t7\nbekar\tHin\n")
    labels = comix_pl.load(classifier).predict(["mast hai", "bekar"])
    lines = comix("predict", classifier, tweets, "--submission=sentimix").out.splitlines()
    assert lines == ["Uid,Sentiment", f"20803,{labels[0]}", f"7,{labels[1]}"]
    assert comix("predict", classifier, tweets, "--submission=gluecos").out.split() == labels
    plain = write("plain.txt", "mast hai\n")
    assert (
        "needs each input's id" in comix("predict", classifier, plain, "--submission=sentimix").err
    )

    tagger = chain("linear", "--task=lid")
    tags = comix("predict", tagger, tweets, "--submission=lince").out.splitlines()
    assert [tag.islower() for tag in tags] == [True, True, False, True, False]
    assert "no leaderboard for lid" in comix("predict", tagger, tweets, "--submission=sentimix").err

    answerer = chain("finetune", "--task=qa", *STEP, kind="bert")
    asked = {"context": "Pune", "qas": [{"id": 4, "question": "Kahan?"}]}
    file = write("dev-v2.0.json", json.dumps({"data": [{"paragraphs": [asked]}]}))
    assert json.loads(comix("predict", answerer, file, "--submission=gluecos").out) == {"4": "Pune"}
