import json

import pytest
from reading import examples

from comix_pl.errors import ComixError
from comix_pl.examples import classes_of


def read(write, cells, **reading):
    rows = (json.dumps({"text": f"text {n}", "label": cell}) for n, cell in enumerate(cells))
    labelled = examples("classification", write("a.jsonl", "\n".join(rows)), **reading)
    return [" ".join(classes_of(example)) for example in labelled]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a", "b", "c", "a|b", "B | c", "a;c"], ["a", "b", "c", "a b", "b c", "a c"]),
        ([["a", "b"], [], ["a"], "b"], ["a b", "", "a", "b"]),
        (["a", "b", "a,b"], ["a", "b", "a,b"]),
        (["x|a", "x|b", "y|a"], ["x|a", "x|b", "y|a"]),
        (["a|b", "a|c", "b|c", "a|b|c"], ["a b", "a c", "b c", "a b c"]),
        (["C#", "F#", "C"], ["C#", "F#", "C"]),
    ],
)
def test_cells_are_split_only_where_the_set_shows_it(write, cells, expected):
    assert read(write, cells) == expected


def test_paths_that_differ_in_depth_and_reuse_names_are_not_taken_for_several_labels(write):
    cells = [f"{root}|{rest}" for root in "xyz" for rest in ("a", "b", "a|b")]
    with pytest.raises(ComixError, match="could be one label or several"):
        read(write, cells)
    assert read(write, cells, label_separator="none") == cells


def test_the_flag_wins(write):
    assert read(write, ["a", "b", "a|b", "b|a"], label_separator="none")[2] == "a|b"
    assert read(write, ["x;a", "y,z"], label_separator=";") == ["a x", "y,z"]


def test_a_flag_for_each_class_is_refused(write):
    with pytest.raises(ComixError, match=r"a.jsonl:1: .*0 or a 1"):
        read(write, [[0, 1, 0], [1, 0, 0]])
