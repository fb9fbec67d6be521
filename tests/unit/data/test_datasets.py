from random import Random

import pytest

from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.splits import Splitter
from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, Translation
from comix_pl.text.words import sentence_key

split = Splitter(["source", "target"], 200).split


def pairs(numbers):
    return [Translation(f"source {n}", f"target {n}") for n in numbers]


def test_without_a_test_part_dev_is_reported_and_validation_comes_from_train():
    dev = [Translation("SOURCE 1!", "other"), Translation("other too", "target 2")]
    splits = split({"train": pairs(range(52)), "validation": dev}, "set")
    assert splits.test == dev and 0 < len(splits.validation) < 12
    assert set(splits.train + splits.validation) == set(pairs(range(52))) - set(pairs([1, 2]))
    assert "2 training examples share a source or target with test and are left out" in splits.notes


@pytest.mark.parametrize("seed", range(5))
def test_no_evaluation_sentence_stays_in_training(seed):
    random = Random(seed)
    rows = [
        Translation(f"a{random.randrange(300)}", f"b{random.randrange(300)}") for _ in range(200)
    ]
    splits = split({"train": rows}, "set")
    assert splits == split({"train": rows}, "set")
    assert splits.held_out.isdisjoint(
        sentence_key(t) for e in splits.train for t in (e.source, e.target)
    )
    assert not set(splits.validation) & set(splits.test)


def test_a_folder_is_a_data_set(inputs, write):
    for name in ("Train.tsv", "my_dev.csv", "README.txt"):
        write(f"my data/{name}", f"source;target\n{name};x {name}\n")
    write("my data/test.en", "a\n")
    write("my data/test.hi", "b\n")
    inputs.data = "my data"
    splits = inputs.splits
    assert [part[0].source for part in (splits.train, splits.validation, splits.test)] == [
        "Train.tsv",
        "my_dev.csv",
        "a",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_rows_part_depends_on_nothing_but_its_text(seed):
    random, rows = Random(seed), pairs(range(1000))
    whole = split({"train": rows}, "set")
    assert 70 < len(whole.test) < 130 and 70 < len(whole.validation) < 130
    subset = random.sample(rows, random.randint(200, 999))
    other = split({"train": subset + pairs(range(1000, 1000 + random.randint(0, 500)))}, "set")
    for part in ("train", "validation", "test"):
        assert set(getattr(other, part)) & set(rows) == set(getattr(whole, part)) & set(subset)


def test_what_is_set_aside_but_not_scored_is_not_trained_on():
    rows = {"train": pairs(range(1000))}
    usual, brief = split(rows, "set"), Splitter(["source", "target"], 5).split(rows, "set")
    assert (len(brief.validation), len(brief.test), brief.train) == (5, 50, usual.train)


def test_the_smallest_set_has_every_part():
    splits = split({"train": pairs(range(3))}, "set")
    assert list(map(len, (splits.train, splits.validation, splits.test))) == [1, 1, 1]


def test_a_set_needs_a_training_part():
    with pytest.raises(ComixError, match="found test"):
        split({"test": pairs(range(30))}, "set")


def test_the_sample_is_tagged_varied_and_has_no_overlap(inputs):
    corpus = PreparedCorpus.open(inputs.preparations[0].run())
    assert len({corpus[n].english.words for n in range(len(corpus))}) >= 300
    assert all(word.isascii() for n in range(len(corpus)) for word in corpus[n].matrix.words)
    assert inputs.splits.notes == []


split_labelled = Splitter(["text"], 1000).split


@pytest.mark.parametrize("seed", range(20))
def test_every_class_keeps_training_rows_and_copies_stay_together(seed):
    random = Random(seed)
    rows = [
        Labelled(f"text {seed} {label} {number}", f"class {label}")
        for label in range(random.randint(2, 30))
        for number in range(random.choice([1, 2, 3, 40]))
        for _ in range(random.choice([1, 1, 1, 2, 100]))
    ]
    splits = split_labelled({"train": rows}, "set")
    held = splits.validation + splits.test
    assert {row.label for row in splits.train} == {row.label for row in rows}
    assert len(set(held)) == len(held) and set(held).isdisjoint(splits.train)
    assert splits.everything == rows


def test_a_part_that_the_user_gave_is_never_among_the_rows_to_fit_again():
    rows = [Labelled(f"text {n}", "ab"[n % 2]) for n in range(100)]
    for part in ("validation", "test"):
        splits = split_labelled({"train": rows[:80], part: rows[70:]}, "set")
        assert splits.everything == rows[:70] != splits.train
