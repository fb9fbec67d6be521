"""Input for prediction: one for each row, from a file and from standard input alike."""

import io
import json

import pytest
from reading import CASES, inputs

from comix_pl import ComixError
from comix_pl.formats.examples.texts import read_texts
from comix_pl.formats.reading import Reading

TWO = ["khana accha tha", "service bekaar"]
TAGGED = [["mañana", "tengo", "meeting"], ["see", "you", "luego"]]


@pytest.fixture
def piped(monkeypatch):
    def piped(task, data, **reading):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return inputs(task, "-", **reading)

    return piped


@pytest.mark.parametrize(
    ("name", "task", "expected"),
    [
        ("comment-column.csv", "translation", ["Bring an umbrella.", "The shop is shut."]),
        ("nested-source-flag.jsonl", "translation", ["Shut the gate.", "The bus is late."]),
        ("predict-blank-row.csv", "sentiment", [TWO[0], "", TWO[1]]),
        ("predict-blank-cell.xlsx", "sentiment", ["khana accha", "", "service bekaar"]),
        ("predict-one-col-comma.csv", "sentiment", [", par ".join(TWO), "mast movie"]),
        ("predict-sentimix.txt", "sentiment", ["khana accha", "service bekaar"]),
        ("lince-sentiment.conll", "sentiment", ["que nice day", "muy slow"]),
        ("predict-txt-with-labels.txt", "sentiment", TWO),
        ("predict-txt-with-labels.txt", "ner", TWO),
        ("predict-stdin.jsonl", "sentiment", TWO),
        ("quoted-newline.tsv", "sentiment", ["khana accha\nservice bhi", "bekaar"]),
        ("utf16-bom.txt", "sentiment", ["खाना accha"]),
        ("repeated-header.csv", "sentiment", ["khana accha", "", "bekaar"]),
        ("unlabelled.conll", "ner", TAGGED),
        ("tokens-only.jsonl", "ner", [["Meena", "Jaipur", "gayi"], ["kal", "chhutti", "hai"]]),
        ("conll-in.txt", "ner", [["kal", "meeting", "hai"], ["chalo", "ghar"]]),
        ("token-with-space.conll", "ner", [["kal", "Navi Mumbai", "jaana"], ["Meena", "aayi"]]),
        ("header-unknown-ner.tsv", "ner", [["Delhi", "chalo"], ["ghar"]]),
        ("slash-tags.txt", "ner", [["ami", "office", "jabo", "."], ["khub", "tired"]]),
        ("doccano-spans.jsonl", "ner", ["Meena kal Jaipur gayi", "aaj garmi hai"]),
    ],
)
def test_a_file_and_standard_input_are_read_alike(piped, name, task, expected):
    assert inputs(task, CASES / name) == piped(task, (CASES / name).read_bytes()) == expected


def test_a_row_of_data_is_not_taken_for_a_header():
    for task in ("sentiment", "translation"):
        texts = inputs(task, CASES / "row-taken-for-header.tsv")
        assert (len(texts), texts[0], texts[2]) == (5, "yeh gaana mast hai", "the seats were fine")


def test_one_column_with_a_header(piped):
    path, expected = CASES / "empty-quoted-row.csv", ["khana mast tha", "", "service bekaar thi"]
    assert inputs("sentiment", path) == expected
    with pytest.raises(ComixError, match="--header or --no-header"):
        piped("sentiment", b"text\nkya\n")
    assert piped("sentiment", b"text\nkya\n", header=True) == ["kya"]
    assert piped("sentiment", b"text\nkya\n", header=False) == ["text", "kya"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "\ufefftext\r\n\r\n NA\tnull \r\nok", ["text", "", " NA\tnull ", "ok"]),
        ("a.txt", "", []),
        ("a.txt", "\n\n", ["", ""]),
        ("a.txt", "Review, please\nhaan, kal\n", ["Review, please", "haan, kal"]),
        ("a.txt", "hi,how are you\n", ["hi,how are you"]),
        ("a.txt", '"wah"\n[ok]\n{kya}\n', ['"wah"', "[ok]", "{kya}"]),
        ("a.txt", "a b,x\nc d,y\ne f,x\ng h,y\n", ["a b", "c d", "e f", "g h"]),
        ("a.txt", "kya\tHI\nhai\tHI\n\nok\tEN\nji\tHI\n\nbye\tEN", ["kya hai", "ok ji", "bye"]),
        ("a.conll", "kya\tHI\nhai\tHI\n\nok\tEN\n", ["kya hai", "ok"]),
        ("a.tsv", "kya\tpositive\n\nNA\tneutral\nok\n", ["kya", "", "NA", "ok"]),
        ("a.csv", "id;Tweet;label\n1;kya;\n\n2;;\n\n\n", ["kya", "", ""]),
        ("a.csv", 'text\nhaan, kal\n"na, aaj"\n""\n', ["haan, kal", "na, aaj", ""]),
        ("a.csv", "Chats\n\nid,message\n1,kya haal\n2,ok\n", ["kya haal", "ok"]),
        ("a.jsonl", '{"dialogue": "A: kya", "summary": null}\n{"dialogue": null}', ["A: kya", ""]),
    ],
)
def test_texts(write, name, text, expected):
    assert inputs("sentiment", write(name, text)) == expected


@pytest.mark.parametrize(
    "text", ["Delhi\n\nMumbai\n", "and/or\n", "kal aana\nghar ja\n\nok ji\nna re"]
)
def test_short_lines_are_still_lines_for_a_tagger(write, text):
    assert inputs("ner", write("a.txt", text)) == text.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\n\nc\t\n\n",
        "a\tb\tneutral\r\n\t\r\nc\t\t-\r\n",
        "x\ty\ta\tb\tneutral\n\nx\ty\tc\t\tneutral",
        "label,hypothesis,premise\n,b,a\n\n,,c\n",
        '{"premise": "a", "hypothesis": "b"}\n\n{"premise": "c", "label": null}',
    ],
)
def test_pairs(piped, text):
    assert piped("nli", text.encode()) == [("a", "b"), ("", ""), ("c", "")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "Kya? \t chai \n"),
        ("a.tsv", "Kya?\t chai \tcoffee\t99\n"),
        ("a.json", json.dumps({"paragraphs": [{"context": " chai ", "qas": [{"query": "Kya?"}]}]})),
    ],
)
def test_questions_need_no_answers(write, name, text):
    assert inputs("qa", write(name, text)) == [("Kya?", " chai ")]


def test_unlabelled_text_may_be_lists_of_turns(write):
    rows = [{"text": ["kal milte hain", " ", "theek hai "]}, {"text": "chalo"}]
    file = write("talk.json", json.dumps(rows))
    assert read_texts([file], Reading()) == ["kal milte hain", "theek hai", "chalo"]
