"""Which column, header, separator and sheet is read; and that a doubt stops the command."""

import json
from dataclasses import astuple
from random import Random

import pytest
from reading import CASES, examples, inputs

from comix_pl import ComixError

FOOD = [("khana accha", "positive"), ("service bekaar", "negative")]


def read(task, path, *columns, **reading):
    return list(map(astuple, examples(task, path, columns or None, **reading)))


@pytest.mark.parametrize(
    ("name", "task", "columns", "count", "first"),
    [
        (
            "source-is-origin.csv",
            "translation",
            "",
            2,
            ("Where is the ladder?", "Seedhi kahan hai?"),
        ),
        ("semicolon-noheader-mt.csv", "translation", "", 2, ("Yes, please.", "Haan please.")),
        (
            "numbered-columns-header.tsv",
            "sentiment",
            "2 3",
            3,
            ("match ekdum zabardast tha", "NOT"),
        ),
        ("repeated-header.csv", "sentiment", "", 2, FOOD[0]),
        ("lince-sentiment.conll", "sentiment", "", 2, ("que nice day", "positive")),
        ("one-empty-text.csv", "sentiment", "", 2, ("dam onek beshi", "1")),
        ("semicolon-in-text.csv", "sentiment", "", 2, ("padam semma mass", "Positive")),
        ("quoted-newline.tsv", "sentiment", "", 2, ("khana accha\nservice bhi", "positive")),
        ("excel-quoted-comma.tsv", "sentiment", "", 2, ("khana accha, mast", "positive")),
        ("utf16-bom.txt", "sentiment", "", 1, ("खाना accha", "positive")),
        ("doccano-classes.jsonl", "sentiment", "", 2, ("khana mast tha", "positive")),
        ("label-na.csv", "sentiment", "", 1, ("a b", "positive")),
        ("nli-minus-one.jsonl", "nli", "", 1, ("a b", "c d", "0")),
        ("header-unknown-ner.tsv", "ner", "", 2, (("Delhi", "chalo"), ("B-LOC", "O"))),
        (
            "row-count-footer.tsv",
            "ner",
            "surface langid utterance_id",
            2,
            (("vamos", "home"), ("SPA", "ENG")),
        ),
        (
            "slash-tags-same-length.txt",
            "ner",
            "",
            2,
            (("ami", "office", "jabo"), ("BN", "EN", "BN")),
        ),
        (
            "tags-as-string.jsonl",
            "ner",
            "text langids",
            2,
            (("kal", "meeting", "hai"), ("HI", "EN", "HI")),
        ),
    ],
)
def test_files_with_one_reading(name, task, columns, count, first):
    rows = read(task, CASES / name, *columns.split())
    assert (len(rows), rows[0]) == (count, first)


def test_a_text_on_several_lines_gets_no_warning(caplog):
    assert len(read("sentiment", CASES / "multiline-warning.csv")) == 2
    assert not caplog.text


def test_whole_numbers_and_their_floats_are_one_class():
    assert [label for _, label in read("sentiment", CASES / "label-float-mixed.csv")] == [*"1100"]


@pytest.mark.parametrize(
    ("name", "task", "flag", "settling", "first"),
    [
        ("unknown-header.csv", "translation", "--header", "--header --columns=2,1", "the key is"),
        (
            "unknown-header.csv",
            "translation",
            "--columns",
            "--columns=English_Translation,Sentence",
            "the key is",
        ),
        ("dup-columns.csv", "sentiment", "--columns", "--columns=text,3", "negative"),
        ("label-first.csv", "sentiment", "--columns", "--columns=2,1", '"label": "Not_offensive"'),
        ("sheets-legend.xlsx", "sentiment", "--sheet", "--sheet=data --header", "khana accha"),
        ("sheets-legend.xlsx", "sentiment", "--sheet", "--sheet=2", "customer is happy"),
    ],
)
def test_a_doubt_shows_the_rows_and_the_flag_that_settles_it(
    comix, name, task, flag, settling, first
):
    command = "inspect", "--json", f"--task={task}", CASES / name
    asked = comix(*command)
    assert (asked.status, asked.out) == (1, "")
    assert flag in asked.err and "It begins:\n  '" in asked.err
    assert first in comix(*command, *settling.split()).out.splitlines()[0]


@pytest.mark.parametrize(
    ("task", "name", "text"),
    [
        ("sentiment", "a.tsv", "post\tmood\na b\tx\nc d\ty"),
        ("sentiment", "a.tsv", "baat\tbhaav\n" + "a b\tx\nc d\ty\n" * 3),
        ("sentiment", "a.tsv", "baat\tbhaav\na b\t1\nc d\t0"),
        ("sentiment", "a.csv", "0,1\na b,x\nc d,y"),
        ("sentiment", "a.csv", "7,khana accha\n8,service bekaar"),
        ("sentiment", "a.csv", "tweet,comment,label\na b,c d,x"),
        ("sentiment", "a.csv", "text,category,intent\na b,x,y"),
        ("translation", "a.tsv", "Original\tConverted\nGo home.\tGhar jao."),
        ("translation", "a.tsv", "Pehla\tDoosra\n" + "Go home now.\tAbhi ghar jao.\n" * 10),
        ("translation", "a.tsv", "hi-Latn\ten-US\nGhar jao.\tGo home."),
        ("translation", "a.csv", "Angrezi,Hinglish wala\nGo home.,Ghar jao."),
        ("translation", "a.csv", "source,said,hinglish\nchat,Go home now,Ghar jao"),
        ("translation", "a.csv", "Go,now;Jao,abhi\nSit,here;Baitho,yahan"),
        ("ner", "a.tsv", "Shabd\tType\nDelhi\tB-LOC\n\nghar\tO"),
    ],
)
def test_two_readings_stop_training(write, task, name, text):
    with pytest.raises(ComixError, match=r"(?s)It begins.*--(columns|separator)"):
        read(task, write(name, text))


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "predict-ticket-first.csv").read_text(),
        (CASES / "comment-column.csv").read_text(),
        "T-1,khana accha tha\nT-2,service bekaar",
        "haan, theek\nnahi, kal",
        "Customer remarks\nkhana accha tha",
        "text,said\n" + ",kya haal\n" * 4,
        "post,source\nkhana accha tha,twitter",
    ],
)
def test_two_readings_stop_prediction(write, text):
    with pytest.raises(ComixError, match=r"(?s)It begins.*--(columns|separator)"):
        inputs("sentiment", write("a.csv", text))


@pytest.mark.parametrize(
    ("task", "rows"),
    [
        ("translation", [("Hello", "Namaste"), ("Go home now.", "Abhi ghar jao.")]),
        ("translation", [("hi", "hi"), ("Any message?", "Koi message?")]),
        ("sentiment", [("good review", "positive"), ("bura", "negative")]),
        ("sentiment", [("message", "spam"), ("kal aana", "ham"), ("jeeto ab", "spam")]),
        ("sentiment", [("mausam", "GET_WEATHER"), ("gaana bajao", "PLAY_MUSIC")]),
        ("sentiment", [("kya baat hai yaar", "rare"), *[("a b", "x"), ("c d", "y")] * 9]),
    ],
)
def test_clean_files_without_a_header_need_no_flag(write, task, rows):
    for name, separator in {"a.tsv": "\t", "a.txt": "\t", "a.csv": ","}.items():
        assert read(task, write(name, "\n".join(map(separator.join, rows)))) == rows


def test_a_header_that_contradicts_the_order_is_not_taken_in_order(write):
    path = write("a.csv", "Hinglish Sentence,English Sentence\nGhar jao.,Go home.")
    with pytest.raises(ComixError, match="'Hinglish Sentence' stands where the source should"):
        read("translation", path, header=True)


def test_remembered_columns_come_first_and_are_passed_over_if_absent(write):
    reading = {"remembered": {"text": "Feedback", "label": "Mood"}}
    path = write("a.csv", "text,feedback,MOOD\nT-1,khana accha,positive")
    assert read("sentiment", path, **reading) == FOOD[:1]
    assert inputs("sentiment", CASES / "predict-ticket-first.csv", **reading)[1] == "service bekaar"
    assert inputs("sentiment", write("b.csv", "id,text\n1,kya"), **reading) == ["kya"]
    numbers = {"remembered": {"text": "2", "label": "1"}}
    assert inputs("sentiment", CASES / "label-first.csv", **numbers)[0] == "super haadu guru"
    assert inputs("sentiment", write("c.csv", "a b,x\nc d,x"), **numbers) == ["a b", "c d"]


def test_a_remembered_general_name_is_checked_too():
    reading = {"remembered": {"source": "source", "target": "target"}}
    with pytest.raises(ComixError, match="'source' and 'english' could each be the source"):
        inputs("translation", CASES / "source-is-origin.csv", **reading)


def test_columns_are_obeyed_for_a_public_set(comix):
    usual, swapped = (
        json.loads(comix("inspect", "sample", "--json", *flags).out.splitlines()[0])
        for flags in ([], ["--columns=2,1"])
    )
    assert (swapped["source"], swapped["target"]) == (usual["target"], usual["source"])


def test_the_advice_names_the_flags_of_the_file_at_fault(comix):
    command = "chain", "dkga", f"--parallel={CASES / 'unknown-header.csv'}", "--dry-run"
    assert "--parallel-header or --no-parallel-header" in comix(*command).err
    assert comix(*command, "--parallel-header", "--parallel-columns=2,1").status == 0


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_named_columns_and_further_ones_change_nothing(write, seed):
    random = Random(seed)
    columns = [["Text", *(t for t, _ in FOOD)], ["LABEL", *(label for _, label in FOOD)]]
    others = [["id", "1", "2"], ["comment", "ask again about this", ""], ["source", "app", "web"]]
    columns += random.sample(others, random.randint(0, 3))
    random.shuffle(columns)
    separator, above = random.choice(",;\t|"), random.choice(["", "Export of March\n\n"])
    rows = "\n".join(map(separator.join, zip(*columns, strict=True)))
    path = write(random.choice(["a.csv", "a.txt", "a.tsv", "a"]), above + rows)
    assert read("sentiment", path) == FOOD
    assert inputs("sentiment", path) == [text for text, _ in FOOD]
