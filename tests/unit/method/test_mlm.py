"""Where standard and code-switched MLM may mask, and how much they do."""

from random import Random

import pytest

from comix_pl.data.mixed_text import tag_by_lists
from comix_pl.errors import ComixError
from comix_pl.method.mlm import at_switch, choose_masks
from comix_pl.models.source import IGNORE
from comix_stages.mlm import MLMDataOptions
from comix_stages.mlm.datamodule import MLMData


def places(text):
    words, tags = zip(*(word.rsplit("/", 1) for word in text.split()), strict=True)
    return [place for place, flag in enumerate(at_switch(words, tags), 1) if flag]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/HI b/EN c/HI d/EN e/HI f/HI g/HI", [1, 2, 3, 4, 5]),  # the paper's example
        ("hai/HI na/HI hai/HI good/EN very/EN good/EN", [3, 4]),
        ("kal/HI ,/EN 😀/EN 42/EN aana/HI", []),
        ("kal/HI Riya/NE aana/HI", []),
        ("kal/HI aana/HI !/O 😀/O Riya/NE please/EN do/EN", [2, 6]),
        ("@/O riya/EN kal/HI aana/HI", []),
        ("kal/hi aana/Hi", []),
    ],
)
def test_the_words_at_a_switch(text, expected):
    assert places(text) == expected


def test_word_lists_tag_what_only_one_of_them_has():
    lists = {"en": {"good", "to"}, "ta": {"romba", "to"}}
    assert tag_by_lists(["Romba", "good!", "to", "zz"], lists) == ("ta", "en", "UNK", "UNK")


def test_the_rate_is_met_among_the_allowed_words():
    random, allowed = Random(0), [[True, False, False, True, True]] * 3
    draws = [choose_masks(allowed, 0.15, random) for _ in range(2000)]
    assert not any(row[1] or row[2] for draw in draws for row in draw)
    assert sum(sum(row) for draw in draws for row in draw) / 18_000 == pytest.approx(0.15, abs=0.01)


@pytest.fixture
def planned(load, inputs, caplog):
    caplog.set_level("INFO", "comix_stages")

    def planned(**options):
        data = MLMData(inputs, load("bert"), 1, MLMDataOptions(tokens=6000, **options))
        data.plan()
        return data

    return planned


@pytest.mark.parametrize(
    ("masking", "columns"), [("switch", {3, 4}), ("control", {1, 2, 3, 4, 5, 6})]
)
def test_batches_mask_by_position_and_the_log_counts(planned, write, caplog, masking, columns):
    mixed = [f"a\tHI\n{n}\tHI\na\tHI\nb\tEN\nc\tEN\nb\tEN\n" for n in "defghijklm"]
    write("tagged.conll", "\n".join([*mixed, "a\tHI\nb\tHI\n", "x\tEN\n"]))
    data = planned(masking=masking, tagged="tagged.conll", mask_rate=0.3)
    labels = [batch.target.labels for batch in data.train_dataloader()]
    assert {c for rows in labels for c in (rows != IGNORE).nonzero()[:, 1].tolist()} == columns
    assert "2 of 12 sentences have no switch" in caplog.text
    assert f"30.0% of the allowed tokens, which is {5 * len(columns)}.0% of all" in caplog.text


def test_untagged_text_needs_a_tagger_or_word_lists(planned, write):
    write("text.txt", "romba good padam\nsemma good\nromba semma\n")
    with pytest.raises(ComixError, match=r"supply --data\.tagged"):
        planned(masking="switch", text="text.txt")
    lists = {"en": str(write("en.txt", "good\n"))}
    data = planned(masking="switch", text="text.txt", word_lists=lists)
    assert len(data.train) + len(data.validation) == 2
