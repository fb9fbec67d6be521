import json

import pytest
from reading import examples

from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Question

CONTEXT = " \ufeffचाय ya chai, bas chai "
ANSWER = {"text": "chai", "answer_start": 9}
ASKED = {"id": 7, "question": " Kya piyoge?"}
FLAT = ASKED | {"context": CONTEXT}
EXPECTED = [Question("7", "Kya piyoge?", CONTEXT, (Answer("chai", 9),))]


def squad(**fields):
    return {"data": [{"title": 1, "paragraphs": [{"context": CONTEXT, "qas": [ASKED | fields]}]}]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(squad(answers=[ANSWER]))),
        ("a.json", json.dumps(squad(answers=[ANSWER], is_impossible=False), indent=2)),
        ("a.json", json.dumps({"data": [FLAT | {"answers": [ANSWER]}]})),
        ("a.json", json.dumps([FLAT | {"answer": "chai", "answer_start": 9}])),
        ("a.jsonl", json.dumps(FLAT | {"answers": {"text": ["chai"], "answer_start": [9]}})),
        ("a.csv", f'ID,Question,Context,Answer,Answer Start\n7,Kya piyoge?,"{CONTEXT}",chai,9.0'),
        ("a.csv", f"id;context;question;answer;start\r\n7;{CONTEXT};Kya piyoge?; chai;9\r\n"),
    ],
)
def test_layouts_keep_the_context_as_it_is(write, name, text):
    assert examples("qa", write(name, text)) == EXPECTED


def test_without_an_offset_every_occurrence_is_an_answer(write):
    (question,) = examples("qa", write("a.tsv", f"Kya?\t{CONTEXT}\tchai\n"))
    assert (question.id, question.answers) == ("a-1", (Answer("chai", 9), Answer("chai", 19)))


@pytest.mark.parametrize(
    "fields", [{"answers": [], "plausible_answers": [ANSWER]}, {"is_impossible": True}]
)
def test_unanswerable_questions(write, fields):
    (question,) = examples("qa", write("a.json", json.dumps(squad(**fields))))
    assert question.answers == ()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (squad(answers=[ANSWER | {"answer_start": 8}]), "question 1: the context has ' cha' at 8"),
        (squad(answers=[ANSWER | {"answer_start": -5}]), "must count characters"),
        (squad(answers=["coffee"]), "'coffee' is not in the context"),
        (squad(answers={"text": ["chai"], "answer_start": []}), "1 answers but 0 offsets"),
        (squad(answers=None), "the answer is empty"),
        (squad(answer=""), "the answer is empty"),
        (squad(answers=[], question=" "), "the question is empty"),
        (squad(), "no column has a name for the answer"),
        ({"data": ["text"]}, "article 1: expected an object"),
        ({"data": []}, "empty"),
    ],
)
def test_bad_files(write, content, message):
    with pytest.raises(ComixError, match=message):
        examples("qa", write("a.json", json.dumps(content)))
