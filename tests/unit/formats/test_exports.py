"""Workbooks, Parquet, stray quotes, and the limits on what is read."""

import csv
import json
from random import Random

import openpyxl
import pyarrow.parquet
import pytest

from comix_pl.formats.records.documents import LONGEST

ROWS = [['"wah kya baat', "positive"], ["NA", "neutral"], ["null", "negative"], ["12", "neutral"]]
EXPECTED = [{"text": text, "label": label} for text, label in ROWS]


@pytest.fixture
def read(comix):
    def read(path, task="sentiment"):
        result = comix("inspect", "--task", task, "--json", path)
        read.log = result.err
        assert result.status == 0, result.err
        return [json.loads(line) for line in result.out.splitlines()]

    return read


def workbook(name="a.xlsx", **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def parquet(features=None, **columns):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=metadata), "a.parquet")
    return "a.parquet"


def test_a_workbook_as_people_keep_it(read):
    typed = [[None, 12 if text == "12" else text, f" {label}"] for text, label in ROWS]
    rows = [
        ["Tweets, March"],
        [],
        [None, "Tweet", "Sentiment", "notes"],
        *typed[:2],
        [],
        *typed[2:],
    ]
    assert read(workbook(data=rows, about=[["Collected in 2020"]])) == EXPECTED
    assert "only data is read" in read.log
    assert read(workbook(data=ROWS)) == EXPECTED


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [["text", "label"], *ROWS], "b": [["text", "label"], *ROWS]}, "--sheet"),
        ({"a": [*ROWS, ["#NAME?", "neutral"]]}, "a.xlsx:5: the cell shows the error #NAME?"),
        ({"a": [*ROWS, ["=1+1", "neutral"]]}, "a.xlsx:5: the text is empty"),
        ({"a": [*ROWS, ["unlabelled"]]}, "a.xlsx:5: the label is empty"),
        ({}, "empty"),
    ],
)
def test_a_workbook_s_faults_are_named(comix, sheets, message):
    assert message in comix("inspect", "--task=sentiment", workbook(**sheets)).err


def test_a_folder_of_workbooks_that_are_open_in_excel(read, write):
    write("set/~$train.xlsx", "lock")
    for part in ("train", "Dev"):
        workbook(f"set/{part}.xlsx", tokens=[["Word", "Tag"], ["Dilli", "B-LOC"], [], ["NA", "O"]])
    assert [(row["part"], row["tokens"]) for row in read("set", "ner")] == [
        (part, [token]) for part in ("train", "validation") for token in ("Dilli", "NA")
    ]


def test_parquet_with_class_names(read):
    names = ["negative", "neutral", "positive"]
    texts, labels = [*(row[0] for row in ROWS), None], [*(names.index(r[1]) for r in ROWS), None]
    feature = {"_type": "ClassLabel", "names": names}
    assert read(parquet({"label": feature}, Text=texts, label=labels)) == EXPECTED
    assert read(parquet(text=["a"], label=[1.0], image=[b"\xff"])) == [{"text": "a", "label": "1"}]
    tags = {"ner_tags": {"feature": feature | {"names": ["O", "B-LOC"]}}}
    assert read(parquet(tags, tokens=[["Dilli", "mein"]], ner_tags=[[1, 0]]), "ner") == [
        {"tokens": ["Dilli", "mein"], "tags": ["B-LOC", "O"]}
    ]


def test_parquet_with_nested_fields(read):
    answers = [{"text": ["subah"], "answer_start": [4]}]
    [row] = read(parquet(id=[7], question=["Kab?"], context=["Kal subah"], answers=answers), "qa")
    assert (row["id"], row["answers"]) == ("7", [{"text": "subah", "start": 4}])
    assert read(parquet(translation=[{"en": "a", "hinglish": "b"}]), "translation") == [
        {"source": "a", "target": "b"}
    ]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("text", ['"wah kya baat', '"wah" kya baat', 'wah "kya', '5" phone"'])
def test_a_stray_quote_is_text_and_swallows_nothing(read, write, separator, text):
    rows = [["text", "label"], [text, "a"], ["plain", "b"], [f'"x{separator} y"', "c"], [text, "d"]]
    records = read(write("a.csv", "\n".join(map(separator.join, rows))))
    assert [record["text"] for record in records] == [text, "plain", f"x{separator} y", text]


def test_two_stray_quotes_that_pair_up_get_a_warning(read, write):
    assert len(read(write("a.csv", 'text,label\n"one,a\ntwo,b\nthree",c\n'))) == 1
    assert "a.csv:2: quotes join 3 lines" in read.log


@pytest.mark.parametrize("seed", range(10))
def test_any_text_comes_back_from_each_format(read, seed):
    random, parts = Random(seed), ['"', '""', ",", ";", "\n", "\t", " ", "NA", "है", "🙂", "'", "\\"]
    texts = [f"x{''.join(random.choices(parts, k=6))}y" for _ in range(12)]
    rows = [["text", "label"], *([text, "a"] for text in texts)]
    with open("a.csv", "w", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        csv.writer(file, delimiter=random.choice(",;")).writerows(rows)
    for path in ("a.csv", workbook(data=rows), parquet(text=texts, label=["a"] * 12)):
        assert [row["text"] for row in read(path)] == texts


def test_the_limits(read, comix, write):
    def message(name, text):
        return comix("inspect", "--task=sentiment", "--json", write(name, text)).err

    def nested(depth):
        return '{"text": "a", "label": "b", "other": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert len(read(write("a.csv", "x" * (LONGEST - 2) + ",a\n"))[0]["text"]) == LONGEST - 2
    assert "a.csv:2: a line may have 1,000,000" in message("a.csv", "a,b\n" + "x" * LONGEST + ",a")
    assert len(read(write("a.json", json.dumps([{"text": "x" * LONGEST, "label": "a"}] * 2)))) == 2
    assert "a text may have" in message(
        "a.json", json.dumps({"text": "x" * (LONGEST + 1), "label": 1})
    )
    assert read(write("a.jsonl", nested(100)))
    for depth in (101, 100_000):
        assert "a.jsonl:1: JSON may be nested 100 deep" in message("a.jsonl", nested(depth))
    assert "nested 100 deep" in comix("inspect", write("a.tmx", "<a>" * 200)).err


def test_a_label_typed_oddly_joins_its_class(read, write):
    rows = read(write("a.tsv", "a\tgood\nb\tGood.\nc\tｇｏｏｄ\nd\tmisc."))
    assert [row["label"] for row in rows] == ["good", "good", "good", "misc."]
    assert "'Good.' is read as 'good'" in read.log


def test_a_list_saved_as_json_lines(read, write):
    assert read(write("a.jsonl", json.dumps(EXPECTED, indent=1))) == EXPECTED
