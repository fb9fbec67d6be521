"""Which matrix words get a token, and what they are found to mean."""

import pytest

from comix_pl.data import glosses
from comix_pl.data.glosses import align_glosses, learn_glosses
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.text.mixing.alignment import Links
from comix_pl.text.pairs import load_pair


def test_a_gloss_weighs_the_partners_and_how_often_there_is_one(monkeypatch):
    pairs = [(["pasand"], ["Like"]), (["mujhe", "pasand"], ["I", "love", "Goa"]), (["hai"], ["is"])]
    links = [Links({(0, 0)}, {(0, 0)}), Links({(0, 0), (1, 1)}, {(0, 0)}), Links(set(), set())]
    monkeypatch.setattr(glosses, "word_links", lambda _: links)
    # pasand has 3 + 1 uses, and 6 + 1 links in the two directions.
    share = (3.5 / 4.5) ** 0.5
    assert align_glosses(pairs, [3, 1, 1]) == {
        "pasand": pytest.approx({"like": share * 6 / 7, "love": share / 7}),
        "mujhe": pytest.approx({"I": (1 / 1.5) ** 0.5}),
    }


def test_the_sample_teaches_what_its_common_words_mean(inputs):
    found = learn_glosses(inputs, with_parallel=False)
    meanings = {word: max(found[word], key=found[word].get) for word in ("bahut", "nahi", "aur")}
    assert meanings == {"bahut": "very", "nahi": "not", "aur": "and"}
    assert all(sum(gloss.values()) <= 1 + 1e-9 for gloss in found.values())


@pytest.fixture
def words(write, tmp_path, monkeypatch):
    """The words that get a token."""
    monkeypatch.setattr(glosses, "has_aligner", lambda: False)
    train = [f"Send Riya {n} parcels\tRiya ko {n} box bhejo FATAFAT" for n in range(3)]
    train += ["Come soon\tjaldi aao", "Go soon\tjaldi jao"]
    held_out = ["The sea is deep\tsamundar gehra", "A deep sea\tgehra samundar"]
    parallel = ["Some water\tथोड़ा पानी", "Cold water\tठंडा पानी"]
    parallel += ["The sea is deep.\tसागर गहरा है", "a deep sea\tगहरा सागर"]
    for name, rows in {"set/train": train, "set/validation": held_out, "text": parallel}.items():
        write(f"{name}.tsv", "\n".join(rows))
    write("set/test.tsv", "Sit here\tyahan baitho")

    def words(with_parallel):
        pair = load_pair("hi-en", "to-english")
        inputs = Inputs(pair, Store(tmp_path / "data"), "set", ["text.tsv"])
        return list(learn_glosses(inputs, with_parallel))

    return words


def test_no_name_english_or_rare_word_is_chosen_nor_one_of_held_out_text(words):
    assert words(with_parallel=False) == ["bhejo", "jaldi", "ko"]
    assert words(with_parallel=True) == ["bhejo", "jaldi", "ko", "pani"]
