from random import Random

import pytest

from comix_pl.metrics.generation.copying import copied
from comix_pl.text.literals import literals, lost, translate_keeping

REFUND = "Your refund of Rs 4,999 for order OD12345 will arrive by 5 March."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REFUND, "4,999 OD12345 5"),
        (
            "@riya_9 see https://a.example/x?y=1, or a.b@c.example!",
            "@riya_9 https://a.example/x?y=1 a.b@c.example",
        ),
        (
            "At 6:30pm on the 21st, 3.5 km, AB-12-X9 and 12/05/2026.",
            "6:30 21 3.5 AB-12-X9 12/05/2026",
        ),
        ("nice👍🏽 🇮🇳 ❤️ well-known", "👍🏽 🇮🇳 ❤️"),
    ],
)
def test_what_must_be_copied(text, expected):
    assert literals(text) == expected.split()


def test_a_number_within_another_is_lost_and_the_score_counts_by_hand():
    assert lost("5 or 5 by 6pm", "15 ya 5, 6 baje tak") == ["5"]
    assert copied(["Tumhara refund Rs 4,999 hoon.", "ok 😀"], [REFUND, "ok 😀"]) == 50
    assert copied(["a"], ["b"]) == 100


def test_a_sound_output_is_left_and_stand_ins_may_move():
    asked = []

    def backwards(texts):
        asked.extend(texts)
        return [" ".join(w for w in reversed(text.split()) if len(w) < 6) for text in texts]

    assert translate_keeping(["pay 5 now", "send OD12345 to @riya_9 now"], backwards) == [
        "now 5 pay",
        "now @riya_9 to OD12345 send",
    ]
    assert asked[2:] == ["send 21 to 22 now"]


def test_literals_at_the_ends_are_set_aside_but_a_sentence_is_never_cut_up():
    asked = []

    def forgetful(texts):
        asked.extend(texts)
        return [" ".join(filter(str.isalpha, text.upper().split())) for text in texts]

    texts = ["@riya come home 😀", "2 shirts came after 3 days"]
    assert translate_keeping(texts, forgetful) == ["@riya COME HOME 😀", "SHIRTS CAME AFTER DAYS"]
    assert asked[4:] == ["come home"]


def test_whatever_a_model_writes_an_output_loses_nothing_or_is_its_first():
    random = Random(0)
    parts = [
        "ok",
        "4,999",
        "OD12",
        "😀",
        "@riya",
        "www.a.example",
        "5",
        "pm",
        ".",
        "-",
        ",",
        " ",
        " ",
        " ",
    ]

    def text():
        return "".join(random.choices(parts, k=random.randint(0, 9)))

    texts = [text() for _ in range(2000)]
    written = []

    def translate(some):
        written.append([random.choice([text(), own]) for own in some])
        return list(written[-1])

    rows = list(zip(texts, translate_keeping(texts, translate), written[0], strict=True))
    retried = [(source, output) for source, output, first in rows if output != first]
    assert len(retried) > 100
    assert [pair for pair in retried if lost(*pair)] == []
