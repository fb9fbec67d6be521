import random
import unicodedata

import pytest
import regex
from reading import CASES

from comix_pl.errors import ComixError
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.romanizing.devanagari import romanize_hindi

FAMILY = "👨\u200d👩\u200d👧"
DEVANAGARI_BLOCK = [chr(code) for code in range(0x900, 0x980)]
NATIVE = regex.compile(r"[\u0900-\u097f\p{Devanagari}]")


@pytest.mark.parametrize(
    ("words", "spellings"),
    [
        pytest.param("नहीं में मैं यह वह हूँ हूं", "nahi mein main yeh woh hoon hoon", id="irregular"),
        pytest.param("कपड़े करना बहुत समझ समझा", "kapde karna bahut samajh samjha", id="schwa lost"),
        pytest.param("मित्र नमस्ते सहायता प्रगति", "mitra namaste sahayata pragati", id="schwa kept"),
        pytest.param("है था आप काम ठीक दूर आदमी", "hai tha aap kaam theek door aadmi", id="length"),
        pytest.param("लिए गए हुए भाई", "liye gaye hue bhai", id="glide"),
        pytest.param("क्या अच्छा ज्ञानी स्वामी पर्वत", "kya accha gyani swami parvat", id="conjuncts"),
        pytest.param("हिंदी लंबा कहाँ हैं", "hindi lamba kahan hain", id="nasals"),
        pytest.param("अतः दुःख", "atah dukh", id="visarga"),
    ],
)
def test_rules(words, spellings):
    assert [romanize_hindi(word) for word in words.split()] == spellings.split()


@pytest.mark.parametrize("word", ["\u095bरा", "ज\u093cरा", "ज\u200d\u093cरा\u200c"])
def test_encoding_does_not_change_the_spelling(word):
    assert romanize_hindi(word) == Romanizer("hi")(word) == "zara"
    assert Romanizer("hi", [("\u095bरा", "zaraa", 1)])(word) == "zaraa"


def test_every_character_alone_gives_one_ascii_word():
    for character in [*DEVANAGARI_BLOCK, "\ua8f2", "\u1cda", "\u200d", " "]:
        assert regex.fullmatch(r"[a-z0-9.]+", romanize_hindi(character))


def test_empty_text_stays_empty():
    assert romanize_hindi("") == Romanizer("hi")("") == ""


def test_only_devanagari_changes():
    line = f" Cafe\u0301\tमें  २५ (कपड़े){FAMILY} phoneवाला है।\n"
    assert Romanizer("hi")(line) == f" Cafe\u0301\tmein  25 (kapde){FAMILY} phonewala hai.\n"


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        pytest.param([("kaam", 1), ("kam", 2)], "kam", id="most attested"),
        pytest.param([("kam", 2), ("kaam", 3), ("Kam", 2)], "kam", id="repeats add up"),
        pytest.param([("caam", 2), ("kaam", 2)], "kaam", id="tie goes to the rules"),
        pytest.param([("kam", 2), ("caam", 2)], "caam", id="then to the alphabet"),
        pytest.param([("ka am", 9), ("", 9), ("काम", 9), ("kam", 0)], "kaam", id="unusable"),
    ],
)
def test_lexicon_choice_in_either_order(counts, expected):
    for ordered in (counts, reversed(counts)):
        lexicon = (("काम", spelling, count) for spelling, count in ordered)
        assert Romanizer("hi", lexicon)("काम करना।") == f"{expected} karna."


def test_irregular_words_beat_the_lexicon():
    assert Romanizer("hi", [("में", "me", 99), ("हूँ", "hu", 99)])("में हूँ") == "mein hoon"


def test_spanish_stays_as_it_is():
    line = "¿Que\u0301 pasó,\u00a0señor? nº 1 µm"
    assert Romanizer("es", [("काम", "kaam", 1)])(line) == line


def test_a_language_is_named_by_its_code():
    with pytest.raises(ComixError, match="'hindi' is no language code"):
        Romanizer("hindi")


def test_random_text_keeps_its_words_and_loses_its_devanagari():
    rng = random.Random(0)
    alphabet = [*DEVANAGARI_BLOCK, *"्ंािे़" * 5, *"aZ-,  \t\n\u200c\u200d", FAMILY]
    romanize = Romanizer("hi")
    for _ in range(2000):
        text = "".join(rng.choices(alphabet, k=rng.randint(1, 15)))
        result = romanize(text)
        assert not NATIVE.search(result)
        assert regex.sub(r"\S+", "w", result) == regex.sub(r"\S+", "w", text)
        assert result.count(FAMILY) == text.count(FAMILY)
        assert romanize(result) == result
        assert romanize(unicodedata.normalize("NFD", text)) == result


def test_urdu_punctuation():
    romanized = Romanizer("ur")((CASES / "urdu-marks.txt").read_text("utf-8").strip())
    assert romanized.isascii() and "? " in romanized and romanized.endswith(".")
