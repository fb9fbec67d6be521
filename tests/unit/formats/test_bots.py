"""What bot builders and labellers have: it is read rightly, or refused with the flag to give."""

import io
import json
import sys

import pytest
from reading import CASES, examples, inputs

from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, Tokens, Translation


def labels(rows):
    return [getattr(row, "labels", row.label) for row in rows]


def test_fasttext(write):
    rows = examples("classification", CASES / "fasttext.txt")
    assert rows[0] == Labelled("khana ekdum mast tha", "pos")
    assert labels(rows) == ["pos", "neg", "pos", "neg"]
    assert inputs("classification", CASES / "fasttext.txt") == [row.text for row in rows]
    several = write("a.txt", "__label__a __label__b ek, do\nteen __label__a\n")
    assert [(e.text, e.labels) for e in examples("classification", several)] == [
        ("ek, do", ("a", "b")),
        ("teen", ("a",)),
    ]


def test_rasa(write, monkeypatch):
    rows = examples("classification", CASES / "nlu.yml")
    assert labels(rows) == ["balance", "balance", "block_card", "block_card"]
    assert rows[2].text == "mera debit card band karo"
    assert examples("ner", CASES / "nlu.yml")[2].tags == ("O", "B-CARD", "O", "O", "O")
    piped = io.TextIOWrapper(io.BytesIO((CASES / "nlu.yml").read_bytes()))
    monkeypatch.setattr(sys, "stdin", piped)
    assert examples("classification", "-") == rows
    other = """nlu:
- synonym: dilli
  examples: |
    - delhi
- intent: no
  examples:
  - text: '[Dilli]{"entity": "city", "value": "delhi"} nahi'
"""
    assert examples("classification", write("b.yaml", other)) == [Labelled("Dilli nahi", "no")]
    with pytest.raises(ComixError, match=r"c\.yml:2: not YAML"):
        examples("classification", write("c.yml", "nlu:\n- a: b: c"))


def test_chats(write, caplog):
    pairs = examples("translation", CASES / "messages.jsonl")
    assert pairs == [
        Translation("The bus is late.", "Bus late hai."),
        Translation("Where is the key?", "Key kahan hai?"),
    ]
    assert inputs("translation", CASES / "messages.jsonl") == [pair.source for pair in pairs]
    turns = [("system", "Label it."), ("user", "kal aana"), ("assistant", "plan"), ("user", "ok")]
    chats = [{"messages": [{"role": r, "content": c} for r, c in turns[:n]]} for n in (3, 4)]
    path = write("a.jsonl", "\n".join(map(json.dumps, chats)))
    assert examples("classification", path) == [Labelled("kal aana", "plan")]
    assert "a.jsonl:2: expected one message" in caplog.text


def test_a_column_for_each_label(write):
    rows = examples("classification", CASES / "multi-hot.csv")
    assert labels(rows) == [("damaged", "late"), ("rude",), (), ("late",)]
    path = write("a.csv", "Export\nid;Text;A;B\n7;ek;TRUE;FALSE\n8;do;FALSE;FALSE\n")
    assert labels(examples("classification", path)) == [("A",), ()]


def test_a_row_without_its_0s_and_1s_is_reported(write, caplog):
    path = write("a.csv", "text,a,b\nek,1,0\ndo,0,0\nteen,,\nchar,#N/A,1\npanch,0,1\nche,1,1\n")
    assert [row.text for row in examples("classification", path)] == ["ek", "do", "panch", "che"]
    assert "a.csv:4: no label has a 0 or a 1" in caplog.text
    assert "a.csv:5: expected 0 or 1 for a" in caplog.text


def test_columns_of_0_and_1_beside_what_may_be_the_label_need_naming(write):
    path = write("a.csv", "text,mood,spam,paid\nek,up,1,1\ndo,up,0,1\nteen,down,1,0\n")
    with pytest.raises(ComixError, match="--columns text,spam,paid or --columns text,mood"):
        examples("classification", path)
    assert inputs("classification", path) == ["ek", "do", "teen"]
    named = examples("classification", path, ["text", "spam", "paid"])
    assert labels(named) == [("paid", "spam"), ("paid",), ("spam",)]


def test_a_short_table_with_ragged_rows_is_still_a_table(write):
    path = write("a.csv", "id,text,city\n1,kab aayega,Pune\n2,app, login,Goa\n3,kahan hai\n")
    assert inputs("classification", path) == ["kab aayega", "", "kahan hai"]


def test_a_comma_as_people_write_it_is_not_taken_to_part_labels():
    path = CASES / "labels-with-commas.csv"
    with pytest.raises(ComixError, match="--label-separator none"):
        examples("classification", path)
    assert "No, partly" in labels(examples("classification", path, label_separator="none"))


def test_a_text_on_two_rows_may_have_two_labels():
    path = CASES / "multi-long-form.csv"
    with pytest.raises(ComixError, match="--label-separator rows"):
        examples("classification", path)
    rows = examples("classification", path, label_separator="none")
    joined = examples("classification", path, label_separator="rows")
    assert len(joined) == len({row.text for row in rows}) and ("billing", "shipping") in labels(
        joined
    )
    assert len(rows) == 240


def test_a_last_row_of_a_new_class_is_no_footer():
    assert examples("classification", CASES / "last-row-new-class.csv")[-1].label == "fraud"


def test_columns_with_two_known_words_in_their_names(write):
    rows = examples("classification", CASES / "review-text.csv")
    assert (len(rows), rows[1]) == (4, Labelled("order ek ghanta late aaya", "Negative"))
    with pytest.raises(ComixError, match=r"(?s)no column has a name.*--columns"):
        examples("classification", write("a.csv", "id,note,verdict\n1,a b,x\n"), header=True)


def test_a_token_on_each_row_with_a_sentence_s_id(write):
    rows = examples("lid", CASES / "token-rows.csv", ["3", "4"])
    assert [len(row.tokens) for row in rows] == [3, 2]
    unnamed = write("a.csv", (CASES / "token-rows.csv").read_text().replace("sen_id", "vakya"))
    with pytest.raises(ComixError, match="column 2 may say which sentence"):
        examples("lid", unnamed, ["3", "4"])
    assert examples("lid", unnamed, ["3", "4", "2"]) == rows


def entities(rows):
    return [
        token for row in rows for token, tag in zip(*vars(row).values(), strict=True) if tag != "O"
    ]


def test_offsets_in_utf16(write):
    assert entities(examples("ner", CASES / "doccano-utf16.jsonl")) == ["Dev", "Agra", "Pune"]
    # The second row fits both ways of counting, so the first decides.
    for first, expected in (([3, 6], "cd"), ([2, 5], "ef")):
        rows = [
            {"text": "🙏 Dev aa", "label": [[*first, "PER"]]},
            {"text": "🙏🙏🙏 ab cd ef", "label": [[10, 12, "PER"]]},
        ]
        path = write("a.jsonl", "\n".join(map(json.dumps, rows)))
        assert entities(examples("ner", path)) == ["Dev", expected]


def test_label_studio_s_skipped_tasks_are_left_out_however_many(write, caplog):
    tasks = json.loads((CASES / "label-studio-skipped.json").read_bytes())
    skipped = [task for task in tasks if task["annotations"][0]["was_cancelled"]]
    rows = examples("ner", CASES / "label-studio-skipped.json")
    assert len(rows) == len(tasks) - 1 and isinstance(rows[0], Tokens)
    assert f"1 of {len(tasks)} rows cannot be used" in caplog.text
    assert examples("ner", write("a.json", json.dumps(tasks + skipped * 20))) == rows


def test_label_studio_s_questions_are_not_merged():
    path = CASES / "label-studio-two-questions.json"
    with pytest.raises(ComixError, match="--columns text,sentiment"):
        examples("classification", path)
    assert {type(row) for row in examples("classification", path, ["text", "sentiment"])} == {
        Labelled
    }


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("label-first-semicolon.txt", "--columns"),
        ("whatsapp.txt", "--separator none"),
        ("subtitles.srt", "--separator none"),
    ],
)
@pytest.mark.parametrize("task", ["classification", "translation", "ner"])
def test_dates_and_labels_are_never_read_as_text(name, flag, task):
    with pytest.raises(ComixError, match=flag):
        inputs(task, CASES / name)
    whole = inputs(task, CASES / name, separator="none")
    assert whole == (CASES / name).read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "[04/03/24, 9:12:11 AM] Asha: kal aana\n[04/03/24, 9:13:00 AM] Mohan: theek hai\n",
        "WEBVTT\n\n00:01.000 --> 00:03.200\nWhere is my bag?\n",
        "pos; mast tha\nneg; bekaar\npos; badhiya hai\nneg; ganda tha\n",
        "pos: mast tha\nneg: bekaar\npos: badhiya hai\nneg: ganda tha\n",
        "cart.empty=Your cart is empty\ncart.pay=Pay now\n",
    ],
)
def test_other_structures_are_asked_about(write, text):
    with pytest.raises(ComixError, match=r"--separator|--columns"):
        inputs("classification", write("a.txt", text))


def test_plain_lines_that_merely_begin_alike_are_read(write):
    lines = ["Hi, kal aana", "Hi, order kahan hai", "Hi, refund do", "Hi, 12/03/2024 ko aana"]
    assert inputs("classification", write("a.txt", "\n".join(lines))) == lines
    assert inputs("classification", CASES / "label-first-semicolon.txt", ["2"])[0] == (
        "film zabardast thi yaar"
    )
