"""detect and normalize, built from model-written files through a user's own pair."""

import io
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from reading import CASES

from comix_pl import ComixError, text
from comix_pl.text.normalizing import Normalizer

HINDI = "mera abhi tak nahi aaya kya hai bahut accha kal ghar jana karna yaar".split()  # noqa: SIM905
ENGLISH = "order phone delivery please check the status when will working meeting".split()  # noqa: SIM905
TYPED = {"tak": "tk", "nahi": "nhi", "aaya": "aya"}


@pytest.fixture
def options(write):
    """`to` is of its neighbours' language."""
    random, rows, respelled = Random(0), [], ["text\tnormal"]
    for _ in range(150):
        hindi, english = random.sample(HINDI, 4), random.sample(ENGLISH, 4)
        typed = [TYPED.get(word, word) if random.random() < 0.3 else word for word in hindi]
        respelled.append(f"{' '.join(typed)}\t{' '.join(hindi).replace('nahi', 'nahin')}")
        runs = [
            [f"{word}\t{tag}" for word in [*words[:2], "to", *words[2:]]]
            for words, tag in random.sample([(typed, "L1"), (english, "EN")], 2)
        ]
        rows.append("\n".join([*runs[0], *runs[1], "!\tPUNCT"]))
    write("mine/tagged.conll", "\n\n".join(rows))
    write("mine/respelled.tsv", "\n".join(respelled))
    sets = "sets: {tagged: [tagged.conll], respellings: [respelled.tsv]}"
    return {"pair": write("mine/Pair.yaml", f"matrix: hi\ntags: {{L1: HI}}\n{sets}").absolute()}


def test_words_get_their_language_and_the_rest_is_other(options):
    detected = text.detect(
        "Mera order abhi nahi aaya, घर 12 @riya www.a.in/kya 😀 #working", **options
    )
    assert detected["tokens"][6:10] == ["घर", "12", "@riya", "www.a.in/kya"]
    assert " ".join(detected["tags"]) == "hi en hi hi hi other hi other other other other en"
    assert detected["cmi"] == round(100 * 2 / 7, 2)
    both = text.detect(["kal ghar to jana hai", "please check to the order", None], **options)
    assert [result["tags"][2:3] for result in both] == [["hi"], ["en"], []]


def test_the_command_prints_tags_or_keeps_the_mixed_lines(options, comix, write):
    lines = ["mera  order abhi tak nahi aaya", "", "please check the status", "phone  hai"]
    command = "detect", write("in.txt", "\r\n".join(lines)), f"--pair={options['pair']}"
    first = comix(*command)
    assert first.out.splitlines()[1::2] == ["0.0\t", "50.0\tphone/en hai/hi"]
    assert "learning once" in first.err
    assert comix(*command, "--mixed").out.splitlines() == lines[::3]
    assert json.loads(comix(*command, "--min-cmi=30", "--json").out)["tags"] == ["en", "hi"]
    table = write("t.csv", 'id,text,label\n1,"kal ghar jana, yaar",status\n2,phone hai,order')
    assert comix("detect", table, command[2], "--mixed").out == "phone hai\n"


def test_a_table_on_standard_input_is_read_as_one(options, comix, monkeypatch):
    table = b'id,text\n1,"kal ghar jana, yaar"\n2,phone hai\n'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table)))
    assert comix("detect", f"--pair={options['pair']}", "--mixed").out == "phone hai\n"


def test_a_word_of_both_languages_is_told_by_its_place(options, write):
    """Hindi's hi is far more common in mixed text than the greeting, but follows a word."""
    random, rows = Random(1), [Path("mine/tagged.conll").read_text()]
    for number in range(200):
        hindi = [f"{word}\tL1" for word in random.sample(HINDI, 4)]
        words = ["hi\tEN", *hindi] if number < 6 else [*hindi[:2], "hi\tL1", *hindi[2:]]
        rows.append("\n".join(words))
    write("mine/tagged.conll", "\n\n".join(rows))
    write("mine/english.txt", "\n".join(" ".join(random.sample(ENGLISH, 5)) for _ in range(60)))
    definition = options["pair"].read_text()
    write(options["pair"], definition.replace("sets: {", "sets: {embedded_text: english.txt, "))
    greetings = (CASES / "greeting.txt").read_text().splitlines()
    detected = text.detect([*greetings, "Hi mera ghar", "kal hi jana hai"], **options)
    assert [result["tags"][0] for result in detected[:3]] == ["en"] * 3
    assert detected[3]["tags"] == ["hi"] * 4


def test_a_name_does_not_make_english_mixed(options):
    detected = text.detect("please check Yaar Ghar shop.com/kya", **options)
    assert (detected["tags"], detected["cmi"]) == (["en", "en", "other", "other", "other"], 0)


def test_a_chat_form_is_of_the_language_of_its_word_whatever_its_tags_say(options, write):
    tagged = Path("mine/tagged.conll").read_text()
    write("mine/tagged.conll", tagged.replace("tk\tL1", "tk\tEN"))
    assert text.detect("abhi tk nahi", **options)["tags"] == ["hi", "en", "hi"]
    write("mine/english.txt", " ".join(ENGLISH))
    write(
        options["pair"],
        options["pair"].read_text().replace("sets: {", "sets: {embedded_text: english.txt, "),
    )
    assert text.detect("abhi tk nahi", **options)["tags"] == ["hi"] * 3


def test_only_plain_matrix_words_are_respelled(options):
    assert (
        text.normalize("mera order abhi tk nhi aya", **options) == "mera order abhi tak nahi aaya"
    )
    assert text.normalize(" Nhi,  abhi nhiiii! ", **options) == " Nahi,  abhi nahi! "
    kept = "abhi Nhi NHI @nhi #nhi nhi.txt a/nhi nhi2 http://x.in/nhi nhi@a.in kuchbhi"
    assert text.normalize(kept, **options) == kept


def test_a_spelling_of_several_words_stays_and_the_commonest_wins():
    meanings = {"me": Counter(mein=5, main=5), "mei": Counter(mein=3), "mein": Counter(mein=2)}
    spell = Normalizer.train(Counter(me=50, mei=9, mein=8, karna=30, karana=1), [meanings]).spell
    assert list(map(spell, ["me", "mein", "karana", "karnaa"])) == ["me", "mei", "karna", "karna"]


def test_they_import_no_torch_and_are_built_again_only_if_their_data_changes(options, write):
    pair = str(options["pair"])
    code = f"import comix_pl, sys; print(comix_pl.text.normalize('nhi', pair={pair!r}))"
    code += "; assert 'torch' not in sys.modules"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "nahi\n"
    cached = set(Path("data/prepared/text").iterdir())
    assert text.normalize("tk", **options) == "tak"
    assert set(Path("data/prepared/text").iterdir()) == cached
    write("mine/respelled.tsv", "text\tnormal\nabhi\tabhi")
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "nhi\n"


def test_without_data_they_say_what_to_fetch_or_to_name(tmp_path):
    with pytest.raises(ComixError, match=r"`comix data gluecos-lid-hi .*` fetches"):
        text.detect("kya", mirror=tmp_path)
    with pytest.raises(ComixError, match=r"mr-en has no data to normalize with.*sets\.respellings"):
        text.normalize("kay", pair="mr-en")


def test_any_script_is_romanized_word_for_word():
    assert text.romanize("আমি ভালো, ನಾನು నేను привет ২০ café 👩‍👧 वह") == (
        "ami bhalo, nanu nenu privet 20 café 👩‍👧 woh"
    )
    assert text.romanize("घर https://a.in/घर") == "ghar https://a.in/घर"
    assert text.romanize(["डॉक्टर टीचर", "कैसे"]) == ["doctor teacher", "kaise"]


def test_a_key_s_versions_keep_their_codes():
    words = "zindagi dhan तुम्हारे सिस्टम"
    assert text.phonetic(words, scheme="hinglish-1") == "jindgi dn tumhre sistm"
    assert text.phonetic(words, scheme="hinglish-2") == text.phonetic(words, scheme="hinglish")
    assert text.phonetic(words, scheme="hinglish-2") == "jndji dhn tumri sistm"
