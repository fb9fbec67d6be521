import json
import logging
import random
from importlib.resources import files

import pytest

from comix_pl.data.annotate.carrying import carry, romanize_examples
from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Inference, Labelled, Question, Tokens
from comix_pl.text.romanizing import Romanizer

HINDI = Romanizer("hi")


@pytest.fixture(autouse=True)
def _hear_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("comix_pl"), "propagate", True)
    caplog.set_level(logging.INFO, "comix_pl")


def ask(id, context, *answers):
    return Question(id, "क्या?", context, tuple(Answer(a, context.index(a)) for a in answers))


def spans(question):
    texts = [question.context[answer.start : answer.end] for answer in question.answers]
    assert texts == [answer.text for answer in question.answers]
    return texts


def test_labels_stay_as_they_are():
    examples = [Labelled("अच्छा काम", "अच्छा"), Inference("वह आया।", "वह नहीं आया", "contradiction")]
    assert romanize_examples(examples, HINDI, "set") == [
        Labelled("accha kaam", "अच्छा"),
        Inference("woh aaya.", "woh nahi aaya", "contradiction"),
    ]


def test_other_kinds_of_example_are_refused():
    with pytest.raises(ComixError, match="tweets: only classification"):
        romanize_examples([Tokens(("a",), ("O",))], HINDI, "tweets")


def test_questions_keep_one_context_and_their_own_occurrence(caplog):
    context = "\ufeffराम ने राम को २५ कपड़े दिए।"
    second_ram = Question("a", "किसे?", context, (Answer("राम", context.rindex("राम")),))
    examples = [second_ram, ask("b", context, "२५ कपड़े", "कपड़े दिए।"), ask("c", context)]
    a, b, c = romanize_examples(examples, HINDI, "set")
    assert a == Question("a", "kise?", HINDI(context), (Answer("raam", 9),))
    assert a.context is b.context is c.context
    assert (spans(b), spans(c)) == (["25 kapde", "kapde diye."], [])
    assert caplog.messages == ["set: 3 of 3 answer spans carried and checked"]


@pytest.mark.parametrize(
    ("answer", "expected", "widened"),
    [
        pytest.param("1990", "1990", False, id="between scripts"),
        pytest.param("लड़कियों", "ladkiyon", False, id="before a missing space"),
        pytest.param("कपड़", "kapde", True, id="before a vowel sign"),
        pytest.param("ें", "1990mein", True, id="starts at a vowel sign"),
    ],
)
def test_an_answer_that_splits_a_word(answer, expected, widened, caplog):
    (question,) = romanize_examples([ask("q", "1990में लड़कियोंके कपड़े", answer)], HINDI, "set")
    assert (question.context, spans(question)) == ("1990mein ladkiyonke kapde", [expected])
    assert ("set: answers widened to whole words: 1 (q)" in caplog.messages) == widened


def test_a_word_inside_another_answer_stays_whole():
    examples = [ask("part", "वह समझा", "समझ"), ask("whole", "वह समझा", "वह समझा")]
    part, whole = romanize_examples(examples, HINDI, "set")
    assert (spans(part), spans(whole)) == (["samjha"], ["woh samjha"])


def test_failures_are_counted_and_listed(caplog):
    context = "राम घर गया"
    examples = [
        Question("some", "?", context, (Answer("घर", 0), Answer("घर", 4), Answer("", 3))),
        Question("none", "?", context, (Answer("घर", 99), Answer("घर", -6))),
    ]
    (question,) = romanize_examples(examples, HINDI, "set")
    assert (question.id, spans(question)) == ("some", ["ghar"])
    assert caplog.messages == [
        "set: 1 of 5 answer spans carried and checked",
        "set: spans dropped because they do not match their answer text: 4 (some, none)",
        "set: questions left out because no answer survived: 1 (none)",
    ]


def test_a_span_must_match_its_text_rewritten_alone(caplog):
    examples = [ask("outer", "the red car", "red car"), ask("inner", "the red car", "car")]
    (question,) = carry(examples, lambda texts: [text.capitalize() for text in texts], "set")
    assert (question.id, question.context, spans(question)) == ("inner", "The Red Car", ["Car"])
    assert "1 (outer)" in caplog.text


def test_words_stay_apart_when_a_rewrite_drops_the_mark_between_them():
    examples = [ask("q", "in(Delhi)now", "Delhi")]
    (question,) = carry(examples, lambda texts: [text.strip("()") for text in texts], "set")
    assert (question.context, spans(question)) == ("in Delhi now", ["Delhi"])


def test_every_span_of_the_sample_is_intact():
    squad = json.loads((files("comix_sample") / "qa-hi" / "train.json").read_text("utf-8"))
    examples = [
        Question(
            qa["id"],
            qa["question"],
            paragraph["context"],
            tuple(Answer(answer["text"], answer["answer_start"]) for answer in qa["answers"]),
        )
        for article in squad["data"]
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    ]
    assert examples
    for old, new in zip(examples, romanize_examples(examples, HINDI, "sample"), strict=True):
        assert len(new.context.split()) == len(old.context.split())
        assert spans(new) == [HINDI(answer.text) for answer in old.answers]


def test_random_spans_all_survive():
    rng = random.Random(0)
    words = ["समझ", "समझा", "में", "लड़कियों", "ज\u200d\u093cरा", "phoneवाला", "२५", "है।", "(क्या)"]
    for _ in range(500):
        context = " ".join(rng.choices(words, k=rng.randint(2, 8)))
        edges = [sorted(rng.sample(range(len(context) + 1), 2)) for _ in range(3)]
        answers = [Answer(context[a:b], a) for a, b in edges if context[a:b].strip()]
        examples = [Question("q", "?", context, (answer,)) for answer in answers]
        carried = romanize_examples(examples, HINDI, "set")
        assert len({question.context for question in carried}) <= 1
        for old, new in zip(answers, carried, strict=True):
            assert new.context.isascii()
            assert spans(new)[0].count(" ") == old.text.count(" ")
            assert new.context[: new.answers[0].start].count(" ") == context[: old.start].count(" ")
