"""`comix inspect`, and how it tells garbled text."""

import pytest

from comix_pl.data.checks import is_garbled

TRAIN = [
    ("main ghar ja raha hoon", "a"),
    ("main ghar ja raha hoon", "a"),
    ("घर", "b"),
    ("bahut accha…".encode().decode("cp1252"), "b"),
]


def table(rows):
    return "\n".join(map("\t".join, [("text", "label"), *rows]))


def test_the_report(comix, write, backbone):
    write("set/train.tsv", table(TRAIN))
    test_texts = ["Main ghar ja raha hoon!", "u", "v", "w", "x"]
    write("set/test.tsv", table((text, "a") for text in test_texts))
    options = "--task=sentiment", f"--backbone={backbone('bert')}", "--max-length=6"
    result = comix("inspect", "set", *options)
    train, test = result.out.removeprefix("train: ").split("test: ")
    assert train.startswith("4 examples, 1 of them repeats")
    assert "3.2 words on average, 5 at most; Latin 95.9%, Devanagari 4.1%; CMI " in train
    assert "labels: a 2, b 2" in train
    assert "garbled: 1, such as example 4" in train
    assert "too long: 1 (20.0%) exceed 6 pieces, and are cut" in test
    assert test.endswith("overlap: 1 of test (20.0%) share a text with train\n")
    assert "test: every example has 'a'" in result.err


@pytest.mark.parametrize(
    ("task", "kind"),
    [
        ("translation", "bart"),
        ("summarization", "bart"),
        ("ner", "bert"),
        ("nli", "bert"),
        ("qa", "bert"),
    ],
)
def test_every_task_s_long_examples_are_counted(comix, backbone, task, kind):
    for limit, share in {6: "(100.0%)", 500: "(0.0%)"}.items():
        options = f"--task={task}", f"--backbone={backbone(kind)}", f"--max-length={limit}"
        assert f"{share} exceed {limit} pieces" in comix("inspect", "sample", *options).out


def test_without_a_tokenizer_the_rest_is_still_told(comix, monkeypatch):
    monkeypatch.setattr("comix_pl.models.opening.AutoConfig", None)
    result = comix("inspect", "sample")
    assert result.status == 0
    assert "too long: unknown" in result.out


@pytest.mark.parametrize("text", ["नहीं yaar", "café ¿qué?", "kya???", "🙂 “ok”", "வணக்கம்"])
def test_garbling_is_told_from_sound_text(text):
    assert not is_garbled(text)
    assert text.isascii() or is_garbled(text.encode().decode("latin-1"))


def test_letters_lost_on_saving_count_as_garbled():
    assert is_garbled("नहीं यार".encode("cp1252", "replace").decode())


def test_rows_wider_than_a_header_of_unknown_names_are_asked_about(comix, write):
    file = write("wide.csv", "foo,bar\n,a b,pos\n,c d,neg\n")
    result = comix("inspect", file, "--task=sentiment", "--header")
    assert result.status == 1
    assert "more cells than the header" in result.err
