import io
import json

import pytest

from comix_pl.corpora.files import STDIN
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.texts import read_inputs, read_texts

PAIR = ("premise", "hypothesis")
ASKED = ("question", "context")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "\ufefftext\r\n\r\n NA\tnull \r\n", ["text", "", "NA\tnull"]),
        ("a.txt", "", []),
        ("a.txt", "meta\t1\nkya\tHin\nhai\tHin\n", ["kya hai"]),
        ("a.conll", "kya\tHI\nhai\tHI\n\nok\tEN\n", ["kya hai", "ok"]),
        ("a.tsv", "kya\tpositive\n\nNA\n", ["kya", "", "NA"]),
        ("a.csv", "id;Tweet;label\n1;kya;\n\n2;;\n", ["kya", ""]),
        ("a.jsonl", '{"dialogue": "A: kya", "summary": null}', ["A: kya"]),
    ],
)
def test_texts(write, name, text, expected):
    assert read_texts([write(name, text)], Reading()) == expected


def test_lines_that_look_like_rows_get_a_warning_or_columns(write, caplog):
    path = write("a.txt", "kya\tpositive\n")
    assert read_texts([path], Reading(["1", "2"])) == ["kya"]
    assert read_texts([path], Reading()) == ["kya\tpositive"]
    assert "--columns" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\n\nc\t\n\n",
        "a\tb\tneutral\r\n\t\r\nc\t\t-\r\n",
        "x\ty\ta\tb\tneutral\n\nx\ty\tc\t\tneutral",
        '{"premise": "a", "hypothesis": "b"}\n\n{"sentence1": "c", "sentence2": "", "label": null}',
    ],
)
def test_an_input_for_each_line_of_standard_input(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert read_inputs(STDIN, PAIR, Reading()) == [("a", "b"), ("", ""), ("c", "")]


def test_blank_rows_under_a_header_are_not_inputs(write):
    path = write("a.csv", "label,hypothesis,premise\n,b,a\n\n,d,c\n")
    assert read_inputs(path, PAIR, Reading()) == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "Kya? \t chai \n"),
        ("a.tsv", "Kya?\t chai \tcoffee\t99\n"),
        ("a.json", json.dumps({"paragraphs": [{"context": " chai ", "qas": [{"query": "Kya?"}]}]})),
    ],
)
def test_questions_need_no_answers(write, name, text):
    assert read_inputs(write(name, text), ASKED, Reading()) == [("Kya?", " chai ")]
