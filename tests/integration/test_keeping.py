"""Keeping a model good: `comix review`, and `comix evaluate --against`."""

import csv
import json
import shutil
from itertools import pairwise, product
from pathlib import Path
from random import Random

import numpy
import pytest
from places import ROOT

import comix_pl
from comix_pl.reports.release import verdict
from comix_pl.review.next_rows import _covering

TOPICS = {
    "refund": ["paise wapas chahiye", "refund kab milega", "money back karo"],
    "delivery": ["parcel kahan hai", "courier late hai", "package nahi aaya"],
    "login": ["password bhool gaya", "account khul nahi raha", "signin fail hua"],
}
OPENINGS = ["bhai", "sir", "hello team", "yaar", "madam ji", "suno", "please dekho", "arre"]
ENDINGS = ["jaldi", "kal se", "abhi", "phir se", "aaj bhi", "kya karoon"]
ROWS = [
    (f"{opening} {phrase} {ending}", label)
    for label, phrases in TOPICS.items()
    for opening, phrase, ending in product(OPENINGS, phrases, ENDINGS)
]
Random(0).shuffle(ROWS)


def save(name, rows, header=("text", "label")):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def train(data, **more):
    return comix_pl.train(task="classification", chain="linear", data=data, **more)


def wrong(label):
    return {"refund": "login", "login": "delivery", "delivery": "refund"}[label]


def test_planted_errors_and_conflicts_come_first_and_the_file_goes_back_in(comix):
    rows = [
        (n, text, wrong(label) if n < 8 else label) for n, (text, label) in enumerate(ROWS[:120])
    ]
    rows += [
        (120, ROWS[50][0].upper() + "!", wrong(ROWS[50][1])),
        (121, "=cmd paise wapas", "refund"),
    ]
    file = save("rows.csv", rows, ("id", "message", "intent"))
    model = train(file).folder
    result = comix("review", model, file, "--output=review.csv")
    assert "Edit only the column 'intent'" in result.out
    reviewed = read("review.csv")
    assert list(reviewed[0]) == ["id", "message", "intent", "model_suggestion", "review_reason"]
    assert sorted(int(row["id"]) for row in reviewed) == list(range(122))
    assert {int(row["id"]) for row in reviewed[:9]} == {*range(8), 120}
    by_id = {int(row["id"]): row for row in reviewed}
    assert [by_id[n]["model_suggestion"] for n in range(8)] == [label for _, label in ROWS[:8]]
    assert all("nearly the same as" in by_id[n]["review_reason"] for n in (50, 120))
    assert by_id[121]["message"] == "'=cmd paise wapas"

    before = Path("review.csv").read_bytes()
    assert "exists" in comix("review", model, file, "--output=review.csv").err
    assert Path("review.csv").read_bytes() == before
    for row in reviewed[:9]:
        row["intent"] = row["model_suggestion"]
    save("fixed.csv", (row.values() for row in reviewed), reviewed[0])
    assert train("fixed.csv").run.learned_from == 122
    assert comix("review", model, "fixed.csv", "--output=again.jsonl").status == 0
    again = list(map(json.loads, Path("again.jsonl").read_text("utf-8").splitlines()))
    assert list(again[0]) == list(reviewed[0])
    assert "=cmd paise wapas" in {row["message"] for row in again}
    assert not any("suggest another" in row["review_reason"] for row in again)


def test_unlabelled_rows_are_grouped_and_those_that_get_a_label_go_back_in(comix):
    model = train(ROWS[:150]).folder
    new_topic = [f"gift wrapping {word}" for word in ("option", "cost", "colour", "size", "offer")]
    texts = [text for text, _ in ROWS[150:210]] + new_topic + ["Bhai kuch karo!", "bhai kuch karo"]
    save("log.csv", enumerate(texts), ("id", "text"))
    assert "left out: 1" in comix("review", model, "log.csv", "--output=todo.csv").out
    todo = read("todo.csv")
    assert list(todo[0]) == ["id", "text", "label", "model_suggestion", "review_reason"]
    assert len(todo) == 66 and not any(row["label"] for row in todo)
    assert all(
        row["text"] in new_topic and "group 1, of 5" in row["review_reason"] for row in todo[:4]
    )
    assert any("it occurs 2 times" in row["review_reason"] for row in todo[:8])

    for row in todo[:10]:
        row["label"] = "gift" if row["text"] in new_topic else row["model_suggestion"]
    save("done.csv", (row.values() for row in todo), todo[0])
    assert "may be wrong: 5" in comix("review", model, "done.csv", "--output=again.csv").out
    assert train("done.csv", parent=model).predict(["gift wrapping price"]) == ["gift"]


def test_covering_takes_a_typical_row_and_then_an_unlike_one():
    likeness = numpy.array([[1, 0.9, 0.5, 0], [0.9, 1, 0.9, 0], [0.5, 0.9, 1, 0], [0, 0, 0, 1]])
    # The first gains are 2.4, 2.8, 2.3 and 0.3. After row 1, they are 0.1, 0.09 and 0.3.
    assert _covering(likeness, numpy.array([1, 1.1, 0.9, 0.3])) == [1, 3, 0, 2]


def test_a_multi_label_file_is_reviewed_by_its_sets(comix):
    rows = [(f"{a} aur {b}", "|".join(sorted({x, y}))) for (a, x), (b, y) in pairwise(ROWS[:150])]
    text, labels = next(row for row in rows if "|" in row[1])
    rows[rows.index((text, labels))] = text, labels.partition("|")[0]
    model = train(save("rows.csv", rows)).folder
    assert comix("review", model, "rows.csv", "--output=review.csv").status == 0
    assert (text, labels) in [
        (row["text"], row["model_suggestion"]) for row in read("review.csv")[:3]
    ]


def test_review_refuses_what_it_cannot_do_whole(comix, write):
    model = train(ROWS[:60]).folder
    write("bad.csv", "text,label\n" + "a b,refund\n" * 5 + "a, b,refund,x\n")
    assert "bad.csv:7" in comix("review", model, "bad.csv", "--output=a.csv").err
    save("odd.csv", ROWS[:9], ("text", "topic"))
    assert "--columns text,topic" in comix("review", model, "odd.csv", "--output=a.csv").err
    tagger = ROOT / "tests/fixtures/format-1/ner"
    assert "is for classifiers" in comix("review", tagger, "bad.csv", "--output=a.csv").err
    assert not Path("a.csv").exists()


def test_against_tells_better_from_worse_on_rows_that_neither_saw(comix):
    good = train(ROWS[:100]).folder
    bad = train(
        [
            (text, "refund" if n % 9 and label == "login" else label)
            for n, (text, label) in enumerate(ROWS[100:200])
        ]
    ).folder
    assert comix("export", good, "exported").status == 0
    file = save("all.csv", ROWS[:300])

    worse = comix("evaluate", bad, file, "--against=exported", "--json")
    result = json.loads(worse.out)[file]
    assert (worse.status, result["verdict"]) == (3, "worse")
    assert (result["examples"], result["trained_on"]) == (100, 200)
    assert (
        result["low"] < result["difference"] == result["new"] - result["old"] < result["high"] < 0
    )
    assert next(iter(result["by_label"])) == "login"
    texts, labels = zip(*ROWS[200:300], strict=True)
    answers = zip(texts, labels, comix_pl.load(bad).predict(texts), strict=True)
    mistaken = {text for text, label, answer in answers if answer != label}
    assert ({row["input"] for row in result["broken"]}, result["mended"]) == (mistaken, [])

    better = comix("evaluate", good, file, "--against", bad)
    assert better.status == 0
    assert f"mends: {len(mistaken)}" in better.out and "is better" in better.out
    assert comix("evaluate", good, file, "--against=exported").status == 0
    for rows in (ROWS[:100], ROWS[200:220]):
        assert comix("evaluate", bad, save("few.csv", rows), "--against", good).status == 4
    shutil.rmtree("data/prepared/models")
    assert "give --keep-trained" in comix("evaluate", good, file, "--against", bad).err


@pytest.mark.parametrize(
    ("low", "high", "rows", "expected"),
    [
        (-2, 1, 500, "no worse"),
        (-9, 3, 100, "too few rows"),
        (-3, -0.1, 500, "worse"),
        (0, 0, 29, "too few rows"),
        (0.1, 9, 30, "better"),
    ],
)
def test_a_large_loss_must_be_ruled_out(low, high, rows, expected):
    assert verdict(low, high, rows) == expected


@pytest.mark.parametrize("task", ["translation", "summarization", "ner", "nli", "qa"])
def test_against_serves_every_task(chain, comix, task):
    kind = "bart" if task in ("translation", "summarization") else "bert"
    brief = f"--task={task}", "--data.tokens=900", "--data.validations=0", "--model.beams=1"
    new, old = (chain("finetune", *brief, f"--seed={seed}", kind=kind) for seed in (1, 2))
    compared = comix("evaluate", new, "--own-test", "--against", old, "--json")
    [result] = json.loads(compared.out).values()
    assert compared.status == {"worse": 3, "too few rows": 4}.get(result["verdict"], 0)
    scores = [comix_pl.load(model).run.scores[f"test/{result['metric']}"] for model in (new, old)]
    assert [result["new"], result["old"]] == pytest.approx(scores)
    other = ROOT / "tests/fixtures/format-2/sentiment"
    assert (
        "the old one for sentiment" in comix("evaluate", new, "--own-test", "--against", other).err
    )
