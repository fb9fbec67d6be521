"""The letters and spellings in which a translator reads a sentence."""

import pytest

from comix_pl.prediction.familiar import FamiliarWords
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import load_pair

MATRIX_WORDS = ["kirdaar", "pani", "paani", "vik", "bhejo", "puja", "manav", "paise"]


def familiar(direction, words):
    return FamiliarWords(Meaning(load_pair("hi-en", direction)), {*words, "ko"}.__contains__, words)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("DO NOT SHARE THE OTP FOR OD12345!", "do not share the OTP for OD12345!"),
        ("OPEN https://shop.example/Ab NOW", "open https://shop.example/Ab now"),
        ("Do NOT ask the IT team in the US", "Do not ask the IT team in the US"),
        ("WHO", "WHO"),
        ("Tell Bina about No Cost EMI", "Tell Bina about No Cost EMI"),
    ],
)
def test_english_loses_the_capitals_that_only_stress_it(typed, read):
    assert familiar("to-mixed", [])(typed) == read


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("kiradaar, paanee?", "kirdaar, paani?"),
        ("KIRDAR KO OTP", "kirdaar ko OTP"),
        ("paise MAT bhejo", "paise mat bhejo"),
        ("NAHI!", "nahi!"),
        ("kal Bina ko bhejo", "kal Bina ko bhejo"),
        ("Kal Rahul Ko Paise Mat Bhejo", "Kal Rahul ko paise mat bhejo"),
        ("pooja ko pooja bhejo", "pooja ko pooja bhejo"),  # it is a name here
        ("pooja karo", "puja karo"),
        ("Manav aaya, kirdar.com par", "Manav aaya, kirdar.com par"),
        ("kal Manav aaya", "kal Manav aaya"),
        ("week", "week"),  # English, though it sounds as vik does
    ],
)
def test_mixed_text_is_read_in_known_forms_but_for_its_names(typed, read):
    assert familiar("to-english", MATRIX_WORDS)(typed) == read
