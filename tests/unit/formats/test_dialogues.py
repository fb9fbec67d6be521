import pytest
from reading import examples

from comix_pl.errors import ComixError
from comix_pl.examples import Translation


def test_turns_keep_their_line_breaks(write):
    path = write("a.csv", 'Summary,Transcript\r\nDono milenge.,"A: Kal?\r\nB: Haan"\r\n')
    assert examples("summarization", path) == [Translation("A: Kal?\nB: Haan", "Dono milenge.")]


def test_line_aligned_files(write):
    write("train.target", "Dono milenge.\n")
    path = write("train.source", "A: Kal? B: Haan")
    assert examples("summarization", path) == [Translation("A: Kal? B: Haan", "Dono milenge.")]
    write("train.target", "\n")
    with pytest.raises(ComixError, match="target:1: the summary is empty"):
        examples("summarization", path)
