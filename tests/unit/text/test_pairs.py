import re

import pytest

from comix_pl.errors import ComixError
from comix_pl.prediction.tokenizer import PhoneticTokenizer
from comix_pl.text.pairs import load_pair


def test_two_codes_are_enough(write):
    pair = load_pair("GU-en")
    assert (pair.name, pair.romanizer, pair.languages) == ("gu-en", "gu", ("en", "gu"))
    assert pair == load_pair(write("p.yml", "matrix: gu"))
    assert load_pair(write("p.yaml", "matrix: ar\nembedded: fr"), "to-english").languages == (
        "ar",
        "fr",
    )
    assert [load_pair(f"{code}-en").matrix_name for code in ("bn", "kn", "te", "mr")] == [
        "bengali",
        "kannada",
        "telugu",
        "marathi",
    ]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("mixed_name: x", "needs at least a line"),
        ("matrix: mr\nsets:\nsets:", "p.yaml:3: sets is given twice"),
        ("matrix: mr\ntags: {a: marati}", "neither mr nor en"),
        ("matrix: [", "cannot read"),
        ("matrix: !!python/object/apply:os.getcwd []", "cannot read"),
        (
            "matrix: no",
            'p.yaml:1: matrix: expected a language code in small letters, such as mr or "no"',
        ),
        ("matrix: mr\ngroup: []", "p.yaml:2: group: no such field"),
        ("matrix: mr\nsets:\n  lexicon: a\n  paralel: []", "p.yaml:4: sets.paralel: no such field"),
        (
            "matrix: mr\nsets:\n  parallel: a.tsv",
            "p.yaml:3: sets.parallel: there is no a.tsv",
        ),
        ("matrix: mr\ngrammar: os", "p.yaml:2: grammar: Input should be 'hindi'"),
        ("matrix: mr\ngroups: [[NOUNS]]", "p.yaml:2: groups: 'NOUNS' is not a Universal POS tag"),
        ("matrix: mr\nmixing_rates: {NOUN: 2}", "rates from 0 to 1"),
    ],
)
def test_a_fault_in_a_definition_has_its_line(write, definition, message):
    with pytest.raises(ComixError, match=re.escape(message)):
        load_pair(write("p.yaml", definition))


@pytest.mark.parametrize("name", ["hinglish", "en-hi", "hi-hi", "../hi-en"])
def test_other_names_are_refused(name):
    with pytest.raises(ComixError, match="two language codes"):
        load_pair(name)


def test_a_stored_model_keeps_its_key():
    new = PhoneticTokenizer.train(["zindagi dhan"] * 5, 30, "hinglish")
    assert new.scheme == "hinglish-2"
    assert PhoneticTokenizer(new.proto, "hinglish").scheme == "hinglish-1"
