import json

import pyarrow
import pyarrow.parquet
import pytest
from reading import CASES, parts

from comix_pl import ComixError
from comix_pl.examples import Labelled
from comix_pl.formats.folders import find_candidates


def labels(path, task="sentiment"):
    return {part: [row.label for row in rows] for part, rows in parts(task, path).items()}


@pytest.mark.parametrize(
    "expected",
    [
        {"train": ["train.conll"], "dev": ["dev.en.conllu"], "ner.final": ["ner.final.features"]},
        {"train": ["train.en.conllu", "train.hi.conllu"], "test": ["test.src", "test.hi"]},
        {"val": ["Val_text.txt", "Val_labels.txt"], "other_text": ["other_text.txt"]},
    ],
)
def test_files_that_belong_together(write, expected):
    folder = write("set/README.txt", "").parent
    sources = {name: [[write(f"set/{f}", "") for f in files]] for name, files in expected.items()}
    candidates = find_candidates(folder)
    assert {candidate.name: candidate.sources for candidate in candidates} == sources


def test_texts_find_their_labels(write):
    path = write("set/val_text.txt", "kya baat")
    write("set/val_labels.txt", "2")
    write("set/mapping.txt", "2\tpositive")
    assert labels(path)["train"] == labels("set")["validation"] == ["2"]


def test_an_exact_name_wins_and_the_others_are_named(caplog):
    assert labels(CASES / "folder-extra") == {
        "train": ["positive", "negative"],
        "test": ["positive"],
    }
    assert "train_old.tsv is not read" in caplog.text
    assert "test_predictions.tsv is not read" in caplog.text


def test_else_the_one_labelled_candidate_wins(write, caplog):
    write("set/my_train.csv", "text,label\na,x")
    write("set/test_gold.csv", "text,label\nb,y")
    write("set/test_blind.csv", "id,text\n1,b")
    write("set/test_hidden.csv", "text,label\nb,\nc,")
    write("set/extra.csv", "text,label\nd,z")
    assert labels("set") == {"train": ["x"], "test": ["y"]}
    assert all(name in caplog.text for name in ("test_blind", "test_hidden", "extra.csv"))
    write("set/test_predictions.csv", "text,label\nb,x")
    with pytest.raises(ComixError, match=r"test_gold.csv and .*test_predictions.csv could each be"):
        labels("set")


def test_an_unlabelled_test_file_is_passed_over(caplog):
    by_part = parts("ner", CASES / "lince-folder")
    assert {part: len(rows) for part, rows in by_part.items()} == {"train": 4, "validation": 2}
    assert "passed over as unlabelled" in caplog.text and "test.conll" in caplog.text


def test_a_folder_of_one_file_is_that_file(write):
    assert labels(write("set/chats.csv", "text,label\na,x").parent) == {"train": ["x"]}


def table(texts, numbers):
    features = {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    return pyarrow.table({"text": texts, "label": numbers}, metadata=metadata)


SHARDS = [
    ("train", 0, "a", 1),
    ("train", 1, "b", 0),
    ("validation", 0, "c", 1),
    ("test", 0, "d", -1),
]
EXPECTED = {
    "train": [Labelled("a", "pos"), Labelled("b", "neg")],
    "validation": [Labelled("c", "pos")],
}


def test_a_hub_repository(write):
    folder = write("set/data/.keep", "").parent
    write("set/README.md", "")
    write("set/dataset_infos.json", "{}")
    for part, shard, text, label in SHARDS:
        path = folder / f"{part}-0000{shard}-of-00002-ab{shard}.parquet"
        pyarrow.parquet.write_table(table([text], [label]), path)
    assert parts("sentiment", "set") == EXPECTED


def test_a_folder_from_save_to_disk(write):
    write("set/dataset_dict.json", "{}")
    for part, shard, text, label in SHARDS:
        for name in ("state.json", "dataset_info.json", "cache-1f3a.arrow"):
            write(f"set/{part}/{name}", "{}")
        rows = table([text], [label])
        with pyarrow.ipc.new_stream(
            f"set/{part}/data-0000{shard}-of-00002.arrow", rows.schema
        ) as out:
            out.write_table(rows)
    assert parts("sentiment", "set") == EXPECTED
    assert parts("sentiment", "set/train") == {"train": EXPECTED["train"]}
