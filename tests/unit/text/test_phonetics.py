from random import Random

import pytest

from comix_pl.text.phonetics import phonetic


@pytest.mark.parametrize(
    "spellings",
    [
        "nahi nahin nhi Nahii नहीं",
        "hai h he",
        "kya kia kyaa क्या",
        "achha accha acha achchha",
        "zindagi jindagi zindgi",
        "bahut bohot bhut",
        "phool fool phul",
        "wala vala waala",
    ],
)
def test_spellings_of_a_word_share_a_key(spellings):
    assert len(set(phonetic(spellings, "hinglish").split())) == 1


def test_words_that_soundex_merges_stay_apart():
    words = "ka ki ko kar kor kal gaya gayi"
    assert len(set(phonetic(words, "hinglish").split())) == 8 > len(set(phonetic(words).split()))


def test_the_keys_that_saved_models_rely_on():
    text = "Main kal tumhare ghar nahi aaunga, 42 gr8 😀"
    assert phonetic(text, "hinglish-1") == "me kl tumhre ghr nhi aung 42 gr8 😀"


def test_every_word_keeps_one_key():
    random = Random(0)
    words = ["".join(random.choices("aeiouhynchx", k=random.randint(1, 6))) for _ in range(2000)]
    assert len(phonetic(" ".join(words), "hinglish").split()) == len(words)
