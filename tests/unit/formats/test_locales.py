"""An app's strings and a glossary, through `comix predict`."""

import json
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from places import ROOT

import comix_pl
from comix_pl.deploy.server import make_app
from comix_pl.errors import ComixError
from comix_pl.formats.examples.terms import read_glossary
from comix_pl.models.generator import Generator
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tasks.translation import Translator

HINDI = {"your": "aapka", "is": "hai", "the": "woh", "you": "aap", "have": "rakhte", "it's": "hai"}

ANDROID = r"""<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- the title -->
    <string name="app" translatable="false">Save your day</string>
    <string name="same">@string/app</string>
    <string name="ready">Send your <b>cake</b> &amp; Ravi\'s "card"\nto \"the shop\"</string>
    <string name="brand">Open your <xliff:g id="n">the Shop</xliff:g> page</string>
    <string name="html"><![CDATA[Read <a href=\"x\">your terms</a> first]]></string>
    <string name="gap">" your  bag "</string>
    <plurals name="files">
        <item quantity="one">you have <xliff:g id="c">%d</xliff:g> file</item>
    </plurals>
    <string-array name="all"><item>your bag</item><item>Stop all downloads</item></string-array>
</resources>
"""


@pytest.fixture
def model(monkeypatch):
    """A translator's folder, whose model replaces a few words and swaps "card" for another."""

    def generate(_, texts, decoding):
        words = HINDI | {"card": "patta", "gift": "tohfa"}
        return [[re.sub(r"[\w']+", lambda w: words.get(w[0], w[0]), text)] for text in texts]

    def decoding(self):
        return Decoding(1, 1.0, 0, copy_literals=True)

    monkeypatch.setattr(Translator, "_generate", generate)
    monkeypatch.setattr(Generator, "decoding", property(decoding))
    return ROOT / "tests/fixtures/format-1/translation"


def test_android_strings_keep_their_keys_markup_and_escapes(comix, model, write):
    result = comix("predict", model, write("strings.xml", ANDROID), "--output", "hi.xml")
    changes = {
        r"""your <b>cake</b> &amp; Ravi\'s "card"\nto \"the shop\"<""": (
            r"aapka <b>cake</b> &amp; Ravi\'s patta\nto \&quot;woh shop\&quot;<"
        ),
        "Open your": "Open aapka",
        "your terms": "aapka terms",
        '" your  bag "': r"\u0020aapka bag\u0020",
        "you have": "aap rakhte",
        "your bag": "aapka bag",
    }
    expected = ANDROID
    for english, mixed in changes.items():
        expected = expected.replace(english, mixed)
    assert Path("hi.xml").read_text("utf-8").replace("&quot;", '"') == expected.replace(
        "&quot;", '"'
    )
    [flagged] = map(json.loads, result.out.splitlines())
    assert (flagged["key"], flagged["untranslated"]) == ("all.1", True)
    assert "7 strings, and 1 to check" in result.err


def test_a_json_locale_keeps_its_structure(comix, model, write):
    def locale(word):
        return {
            "cart": {"title": f"{word} cart", "steps": [f"{word} {{{{name}}}}", 3, None, ""]},
            "@cart": {"description": "your note"},
            "chrome": {"message": f"{word} tab", "description": "your note"},
        }

    file = write("en.json", json.dumps(locale("your"), indent=4), "utf-8-sig")
    assert comix("predict", model, file, "--output", "hi.json").status == 0
    assert Path("hi.json").read_text("utf-8") == json.dumps(locale("aapka"), indent=4) + "\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", "<resources>\n<string name='a'>x & y</string>", "a.xml:2: this is not XML"),
        ("a.xml", "<html><p>Hello</p></html>", "has no strings"),
        ("a.json", '{"a": "x",\n}', "a.json:2: this is not JSON"),
        ("a.json", '{"a": "x", "a": "y"}', "'a' is given twice"),
    ],
)
def test_a_faulty_file_is_refused_and_nothing_written(comix, model, write, name, text, message):
    result = comix("predict", model, write(name, text), "--output", f"hi-{name}")
    assert result.status == 1 and message in result.err
    assert not Path(f"hi-{name}").exists()


@pytest.mark.parametrize(
    "text",
    [
        "term,rendering\ngift card,gift voucher\nthe Hub,\n",
        "English;Hinglish\r\nGift Card;gift voucher\r\n\r\nthe hub;\r\n",
        "gift card\tgift voucher\nthe Hub\n",
    ],
)
def test_a_glossary_holds_in_predict_python_and_the_server(comix, model, write, text):
    glossary = write("terms.txt", text)
    source = "your gift card is at the Hub, see www.a.in/gift-card"
    expected = "aapka gift voucher hai at the Hub, see www.a.in/gift-card"
    assert comix("predict", model, write("a.txt", source), "--glossary", glossary).out == (
        expected + "\n"
    )
    loaded = comix_pl.load(model)
    terms = {"gift card": "gift voucher", "the hub": None}
    assert loaded.predict([source, "Gift card"], glossary=terms) == [expected, "gift voucher"]
    assert "tohfa patta hai at woh Hub" in loaded.predict([source])[0]
    with TestClient(make_app(loaded, None, None, 32, glossary=read_glossary(glossary))) as client:
        assert client.post("/predict", json={"inputs": [source]}).json()["predictions"] == [
            expected
        ]


def test_a_list_of_terms_alone_stays_and_capitals_match_only_capitals(write):
    glossary = read_glossary(write("terms.txt", "IT\nNo Cost EMI\n"))
    hidden = glossary.hide("Ask IT if it has no cost EMI")
    assert list(hidden.renderings.values()) == ["IT", "no cost EMI"]


def test_a_term_with_two_renderings_is_refused(write):
    with pytest.raises(ComixError, match=r"terms.csv:3: 'Cart' already has another"):
        read_glossary(write("terms.csv", "term,rendering\ncart,thela\nCart,tokri\n"))


def test_a_line_that_may_hold_a_rendering_is_never_taken_for_a_term(write):
    with pytest.raises(ComixError, match=r"terms.txt:3: 'cart = thela' may be one term"):
        read_glossary(write("terms.txt", "Hub\nPrime\ncart = thela\n"))
