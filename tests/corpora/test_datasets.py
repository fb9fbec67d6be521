from random import Random

import pytest

from comix_pl.corpora.prepared import PreparedCorpus
from comix_pl.corpora.splits import Splitter
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.text.words import sentence_key

split = Splitter(["source", "target"], 200).split


def pairs(numbers):
    return [Translation(f"source {n}", f"target {n}") for n in numbers]


def test_without_a_test_part_dev_is_reported_and_validation_comes_from_train():
    dev = [Translation("SOURCE 1!", "other"), Translation("other too", "target 2")]
    splits = split({"train": pairs(range(52)), "validation": dev}, "set")
    assert (len(splits.train), len(splits.validation), splits.test) == (45, 5, dev)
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


def test_a_file_that_belongs_to_no_part_is_not_ignored():
    with pytest.raises(ComixError, match="found train, extra"):
        split({"train": pairs(range(30)), "extra": pairs([99])}, "set")


def test_the_sample_is_tagged_varied_and_has_no_overlap(inputs):
    corpus = PreparedCorpus(inputs.preparations[0].run())
    assert len({corpus[n].english.words for n in range(len(corpus))}) >= 300
    assert all(word.isascii() for n in range(len(corpus)) for word in corpus[n].matrix.words)
    assert inputs.splits.notes == []
