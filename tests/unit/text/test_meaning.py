"""The checks of a translation's meaning, and what is done about a fault."""

from random import Random
from types import SimpleNamespace

import pytest

from comix_pl.errors import ComixError
from comix_pl.metrics.meaning import meaning_scores, worst_translations
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import load_pair, stored_pair
from comix_pl.text.paragraphs import translate_texts

INTO_MIXED = Meaning(load_pair("hi-en"))
INTO_ENGLISH = Meaning(load_pair("hi-en", "to-english"))


def translated(source, outputs, liked="", meaning=INTO_MIXED):
    """By a model whose candidates are `outputs`, or a function of the question."""
    model = SimpleNamespace(
        candidates=lambda asked: [outputs(q) if callable(outputs) else outputs for q in asked],
        likeliest=lambda _, options: max(options, key=lambda option: liked in option),
    )
    return translate_texts([source], model, meaning)[0]


@pytest.mark.parametrize(
    ("english", "mixed", "only_in_english", "only_in_mixed"),
    [
        ("I am not going.", "Main ja raha hoon.", ["not"], []),
        ("I DON’T know", "mujhe nhi pata", [], []),
        ("Do not share it.", "Ise share mat karein.", [], []),
        ("No, I am not going.", "Nahi, main ja raha hoon.", ["not"], []),
        ("No, I haven't.", "Maine nahi dekha.", [], []),
        ("The payment failed.", "Payment nahi hua.", [], []),
        ("It failed, so do not retry.", "Fail hua, isliye retry karein.", ["not"], []),
        ("It is not good.", "Accha hai na?", ["not"], []),
        ("It is good, isn't it?", "Accha hai na?", [], []),
        ("Do not call.", "Call na karein.", [], []),
        ("Do not wash the mat.", "Mat wash karein.", ["not"], []),
        ("Bring a yoga mat.", "Yoga mat layein.", [], []),
        ("Send your phone no today.", "Aaj apna phone number bhejein.", [], []),
        ("I understand.", "Mujhe samajh nahi aaya.", [], ["nahi"]),
        ("Do not ring, he is asleep.", "Ring mat karein, woh nahi so raha.", [], ["nahi"]),
        ("Don't forget to pay.", "Pay mat karna forget mat karein.", [], ["mat"]),
        ("Do not run or push.", "Run mat karein aur push mat karein.", [], []),
        ("Run or push.", "Run karein ya push mat karein.", [], ["mat"]),
        ("Check whether it came.", "Check karein ki aaya ya nahi.", [], []),
        ("See {not} at no.example.com", "Dekhein", [], []),
    ],
)
def test_negations_in_both_directions(english, mixed, only_in_english, only_in_mixed):
    assert INTO_MIXED.negations.lost(english, mixed) == only_in_english
    assert INTO_MIXED.negations.added(english, mixed) == only_in_mixed
    assert INTO_ENGLISH.negations.lost(mixed, english) == only_in_mixed


@pytest.mark.parametrize(
    ("english", "mixed", "lost"),
    [
        ("Do not run or push.", "Run karein aur push mat karein.", ["or push"]),
        ("Do not run or push.", "Run karein ya push mat karein.", ["or push"]),
        ("Never run or push.", "Run mat karein aur push karein.", ["or push"]),
        ("Do not run or push.", "Run karein ya push karein.", ["not", "or push"]),
        ("Do not run or push.", "Run ya push mat karein.", []),
        ("Do not eat or drink.", "Kuch mat khayein ya piyein.", []),
        ("Do not run or push.", "Na run karein na push karein.", []),
        ("Do not bring pets or bags.", "Pets aur bags mat layein.", []),
        ("Do not wait, or call us.", "Wait mat karein, warna call karein.", []),
    ],
)
def test_a_prohibition_of_two_things_must_forbid_both(english, mixed, lost):
    assert INTO_MIXED.negations.lost(english, mixed) == lost


def test_the_second_verb_of_a_prohibition_gets_its_negation():
    result = translated("Do not run or push.", ["Run karein ya push mat karein."], "Run mat")
    assert (result.text, result.placed) == ("Run mat karein ya push mat karein.", ["mat"])
    assert not result.lost


def test_a_word_that_negates_by_its_sense_is_flagged_if_nothing_stands_for_it():
    outputs = ["Cream use karein.", "Cream use mat karein.", "Cream use karna band karein."]
    assert [INTO_MIXED.lost("Stop using the cream.", text) for text in outputs] == [
        ["stop"],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("meaning", "source", "names"),
    [
        (INTO_MIXED, "Rahul will bring Priya's OTP to Apple on Monday.", "Rahul Priya OTP Apple"),
        (INTO_MIXED, "take paracetamol and pay by PhonePe lol", "paracetamol PhonePe"),
        (INTO_MIXED, "Save Changes to Settings", ""),
        (INTO_MIXED, "DO NOT CALL MEERA", "MEERA"),
        (INTO_MIXED, "Please do NOT come, I'm at OD123 with {Name}.", ""),
        (INTO_ENGLISH, "Kal Meera ko Pune se OTP milega", "Meera Pune OTP"),
        (INTO_ENGLISH, "Darwaza band karo, Mujhe jana hai", ""),
        (INTO_ENGLISH, "Pooja aur kiran ko bolo, pooja ka karan kya hai", "Pooja kiran"),
        (INTO_MIXED, "Do NOT mix the ORS in ANY milk.", "ORS"),
        (INTO_MIXED, "hi, WE ARE TALKING ABOUT ZOMATO", "ZOMATO"),
    ],
)
def test_what_is_a_name(meaning, source, names):
    assert [name[0] for name in meaning.names(source)] == names.split()


def test_an_output_that_adds_no_word_is_untranslated_only_into_mixed_text():
    assert INTO_MIXED.is_untranslated("please do call Rahul", "call Rahul")
    assert not INTO_ENGLISH.is_untranslated("Rahul ko call karo", "call Rahul")
    assert INTO_ENGLISH.is_untranslated("Rahul ko call karo", "Rahul ko call karo.")


def test_a_content_word_comes_through_in_any_form_or_translated():
    source = "She cancelled the tickets and forgot the water."
    assert INTO_MIXED.lost_content(source, "Usne ticket cancel kiye aur pani bhul gayi.") == []
    assert INTO_MIXED.lost_content(source, "Usne ticket liya aur paani bhool gayi.") == [
        "cancelled"
    ]
    assert INTO_ENGLISH.lost_content("Main kal paani ka bill dunga", "I will give the bill") == [
        "kal",
        "paani",
    ]


def test_the_scores_by_hand():
    sources = ["Do not call Ravi at 5.", "We cannot repair the heater.", "Ask Meera for a form."]
    outputs = ["Ravi ko 5 baje call mat karein.", "Hum repair kar sakte hain.", sources[2]]
    scores = meaning_scores(outputs, sources, INTO_MIXED)
    # The content words are: call, ravi; repair, heater; ask, meera, form.
    expected = {"copied": 100, "negations": 50, "names": 100, "content": 600 / 7}
    assert scores == pytest.approx(expected | {"untranslated": 100 / 3})
    assert scores["negations"].signature == "negations|negated texts:2"
    worst = worst_translations(outputs, sources, INTO_MIXED)
    assert [(entry["lost"], entry["untranslated"]) for entry in worst] == [
        (["cannot", "heater"], False),
        ([], True),
    ]
    assert list(meaning_scores(["wahan"], ["there"], INTO_MIXED)) == ["untranslated"]


def test_the_first_candidate_that_keeps_the_meaning_is_taken():
    candidates = ["Main party ja raha hoon.", "Main nahi ja raha.", "Main party nahi ja raha."]
    result = translated("I am not going to the party.", [*candidates, "Party nahi ja raha."])
    assert (result.text, result.flags) == (candidates[2], {})


def test_a_negation_that_all_lack_goes_where_the_model_likes_it_and_is_flagged():
    result = translated("Do not open <b>{file}</b>.", ["John open karein."], liked="mat karein")
    assert (result.text, result.flags) == ("<b>{file}</b> open mat karein.", {"placed": ["mat"]})
    result = translated("Main nahi aaunga", ["I will come"], "will not come", INTO_ENGLISH)
    assert (result.text, result.flags) == ("I will not come", {"placed": ["not"]})


def test_an_added_negation_is_flagged_and_left():
    result = translated("I am going.", ["Main nahi ja raha."])
    assert (result.text, result.flags) == ("Main nahi ja raha.", {"added": ["nahi"]})


def test_a_miscopied_name_is_corrected_and_a_lost_one_has_a_stand_in():
    assert translated("Give Rajeshwari metformin.", ["rajeswari ko metfromin dein."]).text == (
        "Rajeshwari ko metformin dein."
    )
    result = translated(
        "Call Xiaomi now.", lambda asked: ["John " * ("John" in asked) + "ko bula."]
    )
    assert (result.text, result.flags) == ("Xiaomi ko bula.", {})
    result = translated("I met Xiaomi.", ["Main Sonu se mila."])
    assert (result.text, result.flags) == ("Main Xiaomi se mila.", {"placed": ["Xiaomi"]})
    result = translated("Rahul ne bheja", ["Suresh sent it"], meaning=INTO_ENGLISH)
    assert result.flags == {"added": ["Suresh"]}


@pytest.mark.parametrize("seed", range(3))
def test_whatever_a_model_writes_no_name_or_negation_is_lost_silently(seed):
    random = Random(seed)
    english = ["not", "never", "call", "the", "Meera", "OTP", "Zomato", "5", "{x}", "John", ","]
    mixed = ["nahi", "karo", "Mira", "Meera", "hai", "otp", "John", "21", "Sonu", "."]

    def erratic(_):
        return [" ".join(random.choices(mixed, k=random.randint(0, 6))) for _ in range(2)]

    for _ in range(150):
        source = "we " + " ".join(random.choices(english, k=5))
        result = translated(source, erratic)
        assert INTO_MIXED.lost(source, result.text) == result.lost
        assert not result.lost or result.placed


def test_a_pair_of_ones_own_has_its_negations_and_keeps_them(write):
    pair = load_pair(write("ta.yaml", "matrix: ta\nnegation: {words: [illa, '\\w+aadhu']}"))
    stored = Meaning(stored_pair(pair.name, pair.stored, "to-mixed"))
    assert stored.negations.lost("It will not come.", "Adhu varaadhu.") == []
    assert stored.negations.lost("It will not come.", "Adhu varum.") == ["not"]
    assert Meaning(load_pair("ta-en")).negations.lost("It will not come.", "Adhu varum.") == []
    assert load_pair(write("hi.yaml", "matrix: hi")).negation == load_pair("hi-en").negation
    with pytest.raises(ComixError, match=r"bad.yaml:3: negation.words: '\(na' is no regular"):
        load_pair(write("bad.yaml", "matrix: ta\nnegation:\n  words: ['(na']"))
    with pytest.raises(ComixError, match="an alias stands inside"):
        load_pair(write("loop.yaml", "matrix: ta\nsets: &a {tasks: *a}"))
