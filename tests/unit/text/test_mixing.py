"""Alignment, light verbs, mixing rates and the aligned mixer."""

import math
from dataclasses import replace
from random import Random

import pytest
from tiny import parallel

from comix_pl import ComixError
from comix_pl.examples import Tagged
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.mixing.common_words import CommonWords
from comix_pl.text.mixing.grammar import base_form
from comix_pl.text.mixing.mixers import AlignedMixer, languages
from comix_pl.text.mixing.rates import KeptWords, learn_rates
from comix_pl.text.pairs import load_pair
from comix_pl.text.pairs.hindi import LightVerbs
from comix_pl.text.words import detokenize, tokenize

NOUNS = {"kapde": "clothes", "ghar": "house", "pani": "water", "kitab": "book", "aam": "mango"}


def toy(count=150):
    """Two nouns and a verb, in opposite orders, so that POS groups cannot tell the nouns apart."""
    random = Random(0)
    for _ in range(count):
        first, second = random.sample(list(NOUNS), 2)
        verb, english = random.choice([("kharida", "bought"), ("dekha", "saw")])
        yield parallel(
            f"{first}/NOUN {second}/NOUN {verb}/VERB",
            f"{english}/VERB {NOUNS[second]}/NOUN {NOUNS[first]}/NOUN",
        )


@pytest.fixture(scope="module")
def alignment():
    return Alignment(list(toy()), [("koshish", "tried"), ("karo", "do"), ("lal", "red")])


def test_alignment_finds_the_word_that_is_meant(alignment):
    for example in toy(20):
        assert [row.index(max(row)) for row in alignment(example)] == [2, 1, 0]
    assert alignment.transitions == {"NOUN": {"NOUN": 1}, "VERB": {"VERB": 1}}


def test_alignment_is_the_same_every_time(alignment):
    first, second = (Alignment(list(toy(12))) for _ in range(2))
    assert list(map(first, toy())) == list(map(second, toy()))


def test_unseen_words_go_by_the_dictionary_and_by_sound(alignment):
    example = parallel("lal/ADJ amerika/PROPN bas/NOUN", "America/PROPN has/VERB red/ADJ")
    assert [[s > 0.5 for s in row] for row in alignment(example)] == [
        [False, False, True],
        [True, False, False],
        [False, False, False],
    ]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("kharidunga", "karunga"),
        ("khayega", "karega"),
        ("kharida hai", "kiya"),
        ("kharidti hai", "karti"),
        ("kharid raha hai", "kar"),
        ("kharid nahi sakta", "kar"),
        ("kharidkar", "karke"),
        ("padhiye", "kijiye"),
        ("suno", "karo"),
        ("suna hai", "kiya"),
        ("sunna hai", "karna"),
        ("bata diya", "kar"),
        ("bataya gaya", "kiya"),
        ("kharide hain", "kiye"),
        ("kharide", "kare"),
        ("kharid", None),
    ],
)
def test_the_light_verb_takes_the_inflection(text, form):
    light = LightVerbs(["sunta", "suno", "suna", "sunna", "batao", "bataya", "batana", "bata"])
    assert light(text.split(), 0) == form


def test_english_verbs_lose_theirs():
    assert list(map(base_form, ["Bought", "saw", "meeting", "tries"])) == [
        "buy",
        "see",
        "meet",
        "try",
    ]


def mix_all(mixer, example):
    offers = mixer.offers(example)
    chosen = {n: max(o.priors, key=o.priors.get) for n, o in enumerate(offers) if o.priors}
    return mixer.write(example, chosen), [offer.refusal for offer in offers]


def test_a_verb_switches_with_a_light_verb(pair, alignment):
    example = parallel(
        "Ravi/PROPN ne/ADP ghar/NOUN kharida/VERB ./PUNCT", "Ravi/PROPN bought/VERB House/NOUN"
    )
    mixed, _ = mix_all(AlignedMixer(pair, alignment, []), example)
    assert mixed.words == ("Ravi", "ne", "House", "buy", "kiya", ".")
    assert languages(mixed, example, "hi") == ("NE", "HI", "EN", "EN", "HI", "O")


def test_a_light_verb_stays_and_serves_the_word_before_it(pair, alignment):
    mixer = AlignedMixer(pair, alignment, [])
    mixed, refusals = mix_all(mixer, parallel("koshish/NOUN karo/VERB", "do/VERB tried/VERB"))
    assert (mixed.words, refusals) == (("try", "karo"), ["", "a light verb"])
    _, refusals = mix_all(mixer, parallel("koshish/NOUN bas/NOUN", "tried/VERB"))
    assert refusals == ["unfit part of speech", "not aligned"]


def test_karna_is_light_as_the_lexicon_spells_it(pair, alignment):
    example = parallel("koshish/NOUN karane/VERB", "tried/VERB")
    mixed, refusals = mix_all(AlignedMixer(pair, alignment, []), example)
    assert (mixed.words, refusals) == (("try", "karane"), ["", "a light verb"])


def test_an_interjection_may_replace_a_word_but_a_pronoun_may_not(pair):
    alignment = Alignment(list(toy(4)), [("kripya", "please"), ("tumhari", "your")])
    example = parallel("kripya/NOUN tumhari/NOUN", "Please/INTJ your/PRON")
    mixed, _ = mix_all(AlignedMixer(pair, alignment, []), example)
    assert mixed.words == ("please", "tumhari")


def test_a_pair_without_a_light_verb_keeps_its_verbs(alignment):
    mixed, _ = mix_all(AlignedMixer(load_pair("es-en"), alignment, []), next(toy()))
    assert mixed.switched == (True, True, False)


def test_the_prior_is_the_log_of_the_evidence(pair, alignment):
    example = next(toy())
    offer = AlignedMixer(pair, alignment, []).offers(example)[0]
    assert offer.priors == {2: math.log(alignment(example)[0][2])}


def test_rates_by_hand(pair):
    texts = ["ghar book dekhaa", "water mango bought kiya", "pani dekha", "saw house", "zzz"]
    # Nouns: three English to two Hindi. Verbs: one to two. "saw house" is English throughout.
    pairs = [*toy(), parallel("kiya/VERB", "did/VERB")]
    assert learn_rates(texts, pairs, pair) == pytest.approx({"NOUN": 3 / 5, "VERB": 1 / 3})
    with pytest.raises(ComixError, match="no code-mixed sentence"):
        learn_rates(["saw house", "pani dekha"], pairs, pair)


def test_detokenizing():
    text = 'Usne kaha, "aaj (3.5%) dheere-dheere chalo!" Kyun?'
    assert detokenize(tokenize(text)) == text


def test_a_word_is_kept_as_often_as_translators_keep_it_or_as_rare_words_of_its_kind():
    texts = [("movie dekho", "watch the movie")] * 3 + [("film watch kiya", "watched a movie")]
    texts += [("popcorn lo", "take popcorn"), ("kursi lo", "take a chair"), ("a chair", "A chair!")]
    kept = KeptWords(texts, [Tagged(("popcorn", "chair", "movie"), ("NOUN",) * 3)])
    assert kept("table", "NOUN") == (1 + 1) / (2 + 2)
    assert kept("Movie", "NOUN") == (3 + 0.5) / (4 + 1)
    assert kept("take", "VERB") == (0 + 0.5) / (2 + 1)
    assert kept("watched", "VERB") == (1 + 0.5) / (1 + 1)


def test_a_rare_word_is_replaced_or_else_its_pair_is_unfit(alignment):
    common = CommonWords([parallel("ghar/NOUN dekha/VERB", "saw/VERB house/NOUN")], 2, ["kharida"])
    mixer = AlignedMixer(load_pair("hi-en"), alignment, [])

    def mixed(matrix, english):
        pair = parallel(matrix, english)
        target = mixer.mix(pair, lambda *_: 0, Random(0), common)
        return " ".join(target.words), common.suffice_for(replace(pair, matrix=target))

    english = "bought/VERB book/NOUN house/NOUN 2/NUM"
    assert mixed("2/NUM ghar/NOUN kitab/NOUN kharida/VERB", english) == (
        "2 ghar book kharida",
        True,
    )
    assert mixed("ghar/NOUN pustak/NOUN kharida/VERB", english) == ("ghar pustak kharida", False)
