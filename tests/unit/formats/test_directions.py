from pathlib import Path

import pytest

from comix_pl.data.datasets import locate
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.formats.examples.bitext import read_outputs, translations
from comix_pl.formats.reading import Reading
from comix_pl.text.pairs import load_pair

PAIR = load_pair("hi-en", "to-english")
ROWS = [(f"what was that for, and are you {n}", f"woh kis liye tha {n}") for n in range(5)]


def read(write, header, rows, columns=None):
    write("a.tsv", "\n".join([*header, *map("\t".join, rows)]))
    return locate("a.tsv", None, Store(), Reading(columns)).read(translations(PAIR)).parts["train"]


@pytest.mark.parametrize(
    ("header", "step"),
    [([], 1), (["English\tHinglish"], 1), (["hinglish\ten"], -1), (["source\ttarget"], -1)],
)
def test_english_is_the_target_however_the_file_has_it(write, header, step):
    assert read(write, header, [row[::step] for row in ROWS]) == [
        Translation(b, a) for a, b in ROWS
    ]
    assert read_outputs(Path("a.tsv"), PAIR, Reading(), False) == [english for english, _ in ROWS]


@pytest.mark.parametrize(
    ("header", "step", "columns"), [([], -1, ["2", "1"]), (["source\ttarget"], 1, ["1", "2"])]
)
def test_swapped_sides_are_refused_until_the_columns_are_named(write, header, step, columns):
    rows = [row[::step] for row in ROWS]
    with pytest.raises(ComixError, match="looks English"):
        read(write, header, rows)
    assert read(write, header, rows, columns)[0].target == ROWS[0][0]
