"""What earlier releases stored still opens. The fixtures are never to be made again."""

import json
from pathlib import Path

import numpy
import pyarrow
import pytest
from places import FIXTURES

import comix_pl
from comix_pl.runs import Run

FOLDERS = sorted(path.parent for path in FIXTURES.glob("format-*/*/run.json"))
every_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda f: f"{f.parent.name}/{f.name}")


def test_every_format_version_has_fixtures():
    versions = {Run.load(folder).format_version for folder in FOLDERS}
    assert versions == set(range(1, comix_pl.runs.FORMAT_VERSION + 1))


@every_folder
def test_it_predicts_as_it_did(folder):
    saved = json.loads((folder.parent / "predictions.json").read_bytes())[folder.name]
    model = comix_pl.load(folder)
    assert model.predict(saved["inputs"]) == saved["outputs"]
    if "probabilities" in saved:
        probabilities = model.predict_proba(saved["inputs"])
        numpy.testing.assert_allclose(probabilities, saved["probabilities"], atol=1e-3)


@every_folder
def test_it_trains_on_and_keeps_its_record_whole(comix, folder):
    options = "--data.tokens=300", "--data.validations=1", "--model.beams=1"
    assert comix("train", "finetune", "--from", folder, *options).status == 0
    assert Run.load(Path("runs/latest")).parent == json.loads((folder / "run.json").read_bytes())
    assert Run.load(folder).id in Path("runs/latest/README.md").read_text("utf-8")


@every_folder
def test_every_line_gets_one_output_in_order(comix, write, folder):
    lines = [
        "",
        "Sit here.",
        "🙂🙂",
        " \t",
        "यहाँ बैठो",
        "kal " * 150,
        "x" * 3000,
        "a\u2028b\x0cc",
        "",
    ]
    path = write("in.txt", "\r\n".join(lines) + "\r\n")
    printed = comix("predict", folder, path).out.split("\n")
    assert len(printed) == len(lines) + 1
    assert printed[0] == printed[3] == printed[8] == ""
    assert printed[1] == comix("predict", folder, write("one.txt", lines[1])).out.strip() != ""
    records = comix("predict", folder, path, "--json").out.split("\n")[:-1]
    assert [next(iter(json.loads(record).values())) for record in records] == lines


@every_folder
def test_a_folder_keeps_the_preparation_of_text_that_it_was_trained_with(folder):
    model, is_new = comix_pl.load(folder), Run.load(folder).format_version > 1

    def ids(text):
        return model.encode([text])["input_ids"][0].tolist()

    if "[UNK]" in (folder / "tokenizer_config.json").read_text("utf-8"):
        assert (ids("movie😍😍") == ids("movie 😍")) == is_new
    else:
        assert (ids("caf\u00e9") == ids("cafe\u0301")) == is_new


@every_folder
def test_python_takes_any_iterable_and_no_table(folder):
    class DataFrame(list):
        columns = ("text",)

    model = comix_pl.load(folder)
    blank, output = model.predict(["", "kal aana"])
    inputs = (None, "kal aana", float("nan"))
    for texts in (
        inputs,
        iter(inputs),
        numpy.array(inputs, dtype=object),
        pyarrow.array([*inputs[:2], None]),
    ):
        assert model.predict(texts) == [blank, output, blank]
    for wrong, name in [
        (DataFrame(["a"]), "DataFrame"),
        ({"text": ["a"]}, "dict"),
        ("a", "string"),
        (["\ud83d"], "half"),
    ]:
        with pytest.raises(comix_pl.ComixError, match=name):
            model.predict(wrong)
