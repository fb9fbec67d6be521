from random import Random

import pytest

from comix_pl.text.phonetics import phonetic
from comix_pl.text.word_languages import WordLanguages
from comix_pl.text.words import sentence_key, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don't pay 3.50, ok?", ["I", "don't", "pay", "3.50", ",", "ok", "?"]),
        ("मैं यहाँ हूँ।", ["मैं", "यहाँ", "हूँ", "।"]),
        ("a\u00a0b \u200b 👍🏽", ["a", "b", "👍🏽"]),
    ],
)
def test_tokenize(text, tokens):
    assert tokenize(text) == tokens


def test_sentence_keys_ignore_case_spacing_and_punctuation():
    assert sentence_key("I don't know.") == sentence_key("i do n't  know") != sentence_key("I know")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("nahi nhi NAI nahin", "N80 N80 N80 N808"),
        ("kya...kia?", "K30 K30"),
        ("नहीं।", "N80"),
        ("42 gr8 😀", "42 G49 😀"),
        ("?! ", ""),
    ],
)
def test_phonetic_codes(text, codes):
    assert phonetic(text) == codes


def test_any_text_has_codes_on_one_line():
    random = Random(0)
    for _ in range(500):
        text = "".join(chr(random.randrange(random.choice([128, 0xE00, 0xD000]))) for _ in range(8))
        assert "\n" not in phonetic(text)


def test_word_languages_come_from_relative_frequency_then_from_sound():
    languages = WordLanguages({"en": ["the main phone is the best"], "hi": ["main nahi"]})
    assert languages("Main phone nhi, 42 zzzq") == ["hi", "en", "hi", None, None]
