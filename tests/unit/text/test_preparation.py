from random import Random

import pytest

from comix_pl.data.splits import Splitter
from comix_pl.examples import Labelled
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.preparation import mend_encoding, prepared_text, prepared_word, shorten_addresses
from comix_pl.text.punctuation import Punctuation


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("@riya @aman_9 dekho https://a.example/x?y=1 mast", "@ dekho http mast"),
        ("@ riyasharma _ 9 dekho https // t . co / Ab3 mast", "@ dekho http mast"),
        ("milo @ 5 baje, a@b.example par", "milo @ 5 baje, a@b.example par"),
    ],
)
def test_addresses_are_shortened(text, short):
    assert shorten_addresses(text).split() == short.split()


def test_garbled_text_is_mended_and_sound_text_is_left():
    text = "mast hai… 😍 बहुत café"
    assert mend_encoding(text.encode().decode("latin-1")) == mend_encoding(text) == text


def test_a_text_that_differs_only_in_addresses_is_not_trained_on():
    test = [Labelled("@aman kya baat hai https://a.example/1", "a")]
    train = [Labelled(text, "a") for text in ("@riya kya baat hai", "@riya", "kya hai")]
    assert Splitter(["text"], 10).drop_overlap(train, test) == train[1:]


def cut(punctuation, text):
    return [text[start:end] for start, end in punctuation.spans(text)]


def test_raw_text_is_cut_as_the_training_tokens_were():
    text = "#Goa, e-mail (https://a.example/b). don't!"
    joined = Punctuation.learn(["#fun", "sun-set", ",", ".", "!", "https://c.example"])
    assert cut(joined, text) == [
        "#Goa",
        ",",
        "e-mail",
        "(",
        "https://a.example/b",
        ")",
        ".",
        "don't",
        "!",
    ]
    apart = Punctuation.learn(["#", "#", "-", "https", "ok,", "."])
    assert cut(apart, text)[:8] == ["#", "Goa,", "e", "-", "mail", "(", "https", ":"]


def test_tokens_cover_every_visible_character_in_order():
    random = Random(0)
    for _ in range(300):
        text = "".join(random.choices(["a", "बा", "#", "-", ".", " ", "😍", "1", "www."], k=12))
        punctuation = Punctuation(*("".join(random.sample("#-.", 2)) for _ in range(3)))
        assert "".join(cut(punctuation, text)) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "prepared"),
    [
        ("otp 482913 hai, 5 baje", "otp 000000 hai, 5 baje"),
        ("card 4111 1111-2222 ya OD98765", "card 0000 0000-0000 ya OD00000"),
        ("code 739 / 184 ya (022) 555-019, 2 ya 3", "code 000 / 000 ya (000) 000-000, 0 ya 3"),
        ("riya.k @ a.example ya @riya.sharma ko @ 5.30", "x@x ya @ ko @ 5.30"),
        ("ＯＴＰ ４８２９ और ४८२९", "OTP 0000 aur 0000"),
        ("riya.k@a.example ya riya@okbank par, @riya_9 dekho", "x@x ya x@x par, @ dekho"),
        ("HTTPS://a.example/x?t=ab, bit.ly/Ab3 ya shop.com", "http http ya http"),
        ("𝐦𝐞𝐫𝐚 ᴘᴀʀᴄᴇʟ ⓚⓐⓗⓐⓝ h̶a̶i̶", "mera parcel kahan hai"),
        ("मेरा order தமிழ்", "mera order தமிழ்"),
    ],
)
def test_what_a_new_classifier_reads(text, prepared, pair):
    assert prepared_text(text, TASKS["classification"].preparation(pair)) == prepared


def test_only_a_tagger_s_transformer_reads_handles(pair):
    words, task = ["@riya", "482913", "riya@a.in"], TASKS["ner"]
    assert [prepared_word(w, task.preparation(pair)) for w in words] == ["@riya", "000000", "x@x"]
    assert prepared_word("@riya", task.linear_preparation(pair)) == "@"
