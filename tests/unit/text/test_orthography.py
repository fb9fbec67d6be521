import pytest

from comix_pl.text.orthography import Orthography, Spellings
from comix_pl.text.words import JOINED, sentence_key

TASK = [("Mujhse kaam karne ko kaha, teen baar?", "")] * 2


@pytest.mark.parametrize(
    ("word", "usual"),
    [("mujhase", "mujhse"), ("karane", "karne"), ("tin", "teen"), ("Karane", "Karane")]
    + [(other, other) for other in ("kam", "kaun", "kha", "thi", "bar", "4")],
)
def test_a_word_takes_the_task_s_spelling_but_never_becomes_another(word, usual):
    assert Spellings(TASK).usual(word) == usual


def test_a_spelling_that_the_task_has_stays_and_english_is_no_spelling():
    assert Spellings([*TASK, ("karane", "")]).usual("karane") == "karane"
    assert Spellings([("woh fool hai", "he is a fool")] * 2).usual("phool") == "phool"


def test_marks_and_capitals_follow_the_task():
    texts = ["Kya hai?", "Haan , theek hai.", "Nahi , yaar!"]
    tokens = ["mujhase", ",", "kyun", "?"]
    written = Orthography.learn(texts, Spellings(TASK))(tokens)
    assert written == ("Mujhse", ",", "kyun", JOINED + "?")
    assert sentence_key(" ".join(written)) == "mujhsekyun"
    half = Orthography.learn(["Haan", "nahi"])
    assert 400 < sum(half(["aaj", str(n)])[0] == "Aaj" for n in range(1000)) < 600


@pytest.mark.parametrize("kind", ["bart", "mbart", "bert"])
def test_a_joined_mark_has_the_pieces_of_running_text(load, kind):
    tokenizer = load(kind).tokenizer
    apart, whole = (tokenizer.words(words) for words in (["hai", JOINED + "?"], ["hai?"]))
    assert tokenizer.source(apart) == tokenizer.source(whole)
