import random
import re
import unicodedata

import pytest

from comix_pl.text.romanizing import Romanizer

FAMILY = "👨\u200d👩\u200d👧"
BLOCKS = {"ta": range(0xB80, 0xC00), "ml": range(0xD00, 0xD80)}


@pytest.mark.parametrize(
    ("words", "spellings"),
    [
        pytest.param("வணக்கம் பாட்டு அப்பா பச்சை", "vanakkam paattu appaa pachai", id="hard"),
        pytest.param("ரொம்ப எங்க கொஞ்சம் நன்றி", "romba enga konjam nandri", id="after nasals"),
        pytest.param("படம் மகன் பசி தமிழ்", "padam magan pasi thamizh", id="soft"),
        pytest.param("வெற்றி காட்சி முயற்சி நாய்", "vetri kaatchi muyarchi naai", id="clusters"),
        pytest.param("ஜெயம் ஹரி கஷ்டம் ஸ்ரீ ஶ்ரீ", "jeyam hari kashtam sri sri", id="Grantha"),
        pytest.param("ஃபேன் அஃது", "fen ahthu", id="aytham"),
        pytest.param("ம\u0bccனம் ம\u0bc6\u0bd7னம் ஒ\u0bd7வை", "maunam maunam auvai", id="au"),
        pytest.param("௨௦௨௧ பட\u200cம்\u200b", "2021 padam", id="digits and joiners"),
    ],
)
def test_tamil(words, spellings):
    assert Romanizer("ta")(words) == spellings


@pytest.mark.parametrize(
    ("words", "spellings"),
    [
        pytest.param("ഞാൻ നല്ല ആന വീട്", "njan nalla aana veedu", id="length"),
        pytest.param("എന്ന് ഉണ്ട് മനസ്സ് അതു്", "ennu undu manassu athu", id="half vowel"),
        pytest.param("ബസ് ഇംഗ്ലീഷ്", "bas ingleesh", id="loans"),
        pytest.param("പറഞ്ഞു എങ്ങനെ കൊച്ചി കത്തി", "paranju engane kochi kathi", id="digraphs"),
        pytest.param("എന്റെ എൻ്റെ എൻറെ കാറ്റ് തുമ്പി", "ente ente ente kattu thumbi", id="clusters"),
        pytest.param("അവൻ അവന്\u200d അവന് അവന്\u200c", "avan avan avanu avanu", id="chillus"),
        pytest.param("മ\u0d57നം മ\u0d4cനം മ\u0d46\u0d57നം", "maunam maunam maunam", id="au"),
        pytest.param("൨൦൨൧ ൴", "2021 1/2", id="digits"),
    ],
)
def test_malayalam(words, spellings):
    assert Romanizer("ml")(words) == spellings


@pytest.mark.parametrize(
    ("language", "entry", "line", "expected"),
    [
        ("ta", "ப\u0bcbன்", "ப\u0bc7\u0bbeன் படம், नहीं", "phone padam, nahi"),
        ("ml", "ഫോൺ", "ഫോണ്\u200d പടം, படம்", "phone padam, padam"),
    ],
)
def test_a_lexicon_wins_in_any_encoding_and_other_scripts_follow_their_rules(
    language, entry, line, expected
):
    assert Romanizer(language, [(entry, "phone", 1)])(line) == expected


@pytest.mark.parametrize("language", BLOCKS)
def test_every_letter_has_a_sound(language):
    romanize = Romanizer(language)
    for character in map(chr, BLOCKS[language]):
        assert re.fullmatch("[a-z]+|[0-9/]+", romanize(character))
        name = unicodedata.name(character, "")
        if " LETTER " in name and not name.endswith(" LETTER A"):
            assert romanize(character) != "a", name


@pytest.mark.parametrize("language", BLOCKS)
def test_random_text_keeps_its_words_and_loses_its_script(language):
    rng = random.Random(0)
    alphabet = [*map(chr, BLOCKS[language]), *"aZ-,  \t\n\u200c\u200d", FAMILY]
    romanize = Romanizer(language)
    for _ in range(2000):
        text = "".join(rng.choices(alphabet, k=rng.randint(1, 15)))
        result = romanize(text)
        assert not any(ord(character) in BLOCKS[language] for character in result)
        assert re.sub(r"\S+", "w", result) == re.sub(r"\S+", "w", text)
        assert result.count(FAMILY) == text.count(FAMILY)
        assert romanize(unicodedata.normalize("NFD", text)) == result
