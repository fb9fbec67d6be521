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


def test_whatever_a_model_writes_no_literal_is_lost():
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
    outputs = translate_keeping(texts, lambda some: [random.choice([text(), own]) for own in some])
    assert [pair for pair in zip(texts, outputs, strict=True) if lost(*pair)] == []
