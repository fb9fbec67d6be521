"""What doccano, Label Studio, spaCy and pandas write."""

import csv
import io
import json

import pytest
from reading import CASES, examples, inputs

from comix_pl.examples import Labelled, Tokens, Translation

TEXT, PLAIN = "Meena Rao, kal Jaipurmein", "aaj garmi"
SPANS = [(0, 9, "PER"), (15, 21, "loc")]
TOKENS, TAGS = (
    ["Meena", "Rao", ",", "kal", "Jaipur", "mein"],
    ["B-PER", "I-PER", "O", "O", "B-LOC", "O"],
)
EXPECTED = [Tokens(tuple(TOKENS), tuple(TAGS)), Tokens(("aaj", "garmi"), ("O", "O"))]
STUDIO = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in SPANS]


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def task(text, *annotations):
    done = [{"result": [{"value": value} for value in values]} for values in annotations]
    return {"id": 1, "data": {"text": text}, "annotations": done}


def spans(key, *names):
    listed = [dict(zip(names, span, strict=True)) if names else span for span in SPANS]
    return lines({"text": TEXT, key: listed}, {"text": PLAIN, key: []})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", spans("label")),
        ("a.jsonl", spans("entities", "start_offset", "end_offset", "label")),
        ("a.jsonl", spans("spans", "start", "end", "label")),
        ("a.json", json.dumps([task(TEXT, STUDIO, STUDIO[::-1]), task(PLAIN, [])])),
        ("a.json", json.dumps([{"text": TEXT, "label": STUDIO}, {"text": PLAIN}])),
        ("a.csv", table(["id", "label", "text"], [1, json.dumps(STUDIO), TEXT], [2, "", PLAIN])),
        ("a.csv", table(["text", "label"], [TEXT, list(map(list, SPANS))], [PLAIN, []])),
        ("a.csv", table(["tokens", "tags"], [TOKENS, TAGS], ["['aaj' 'garmi']", "['O' 'O']"])),
        ("a.tsv", f"{' '.join(TOKENS)}\t{' '.join(TAGS)}\naaj garmi\tO O"),
        ("a.txt", " ".join(map("/".join, zip(TOKENS, TAGS, strict=True))) + "\naaj/O garmi/O"),
    ],
)
def test_entities(write, name, text):
    assert examples("ner", write(name, text)) == EXPECTED
    assert len(inputs("ner", name)) == 2


def test_doccano_s_spans():
    tags = [example.tags for example in examples("ner", CASES / "doccano-spans.jsonl")]
    assert tags == [("B-PER", "O", "B-LOC", "O"), ("O", "O", "O")]


def test_a_word_may_hold_a_slash(write):
    [sentence] = examples("ner", write("a.txt", "and/or/EN 1/2/univ"))
    assert sentence == Tokens(("and/or", "1/2"), ("EN", "UNIV"))


def test_label_studio_s_choices(write, caplog):
    good, bad = [{"choices": ["Good"]}], [{"choices": ["Bad"]}]
    cancelled = task("b", good, bad)
    cancelled["annotations"][0]["was_cancelled"] = True
    path = write(
        "a.json", json.dumps([task("a", good), cancelled, task("c", good, bad), task("d")])
    )
    assert examples("sentiment", path) == [Labelled("a", "Good"), Labelled("b", "Bad")]
    assert "item 3: its annotations differ" in caplog.text and "item 4" in caplog.text
    assert inputs("sentiment", path) == [*"abcd"]


def test_label_studio_s_written_answers(write):
    path = write("a.json", json.dumps([task("Go home.", [{"text": ["Ghar jao."]}])]))
    assert examples("translation", path, ["text", "target"]) == [
        Translation("Go home.", "Ghar jao.")
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "Rahul gaya", "spans": [[0, 5, "PER"]], "answer": "reject"}, "chose reject"),
        ({"text": "😍😍 Rahul gaya", "spans": [[4, 7, "PER"]]}, "an emoji as two"),
    ],
)
def test_spans_that_cannot_be_trusted_are_left_out(write, caplog, row, message):
    path = write("a.jsonl", lines(row, {"text": PLAIN, "spans": []}))
    assert examples("ner", path) == EXPECTED[1:]
    assert message in caplog.text


def test_several_choices_in_a_cell_are_no_class(write, caplog):
    path = write("a.csv", table(["text", "label"], ["a", "x"], ["b", '{"choices": ["x", "y"]}']))
    assert examples("sentiment", path) == [Labelled("a", "x")]
    assert "several labels" in caplog.text
