import pytest

from comix_pl.corpora.dialogues import read_dialogues
from comix_pl.corpora.sources import Reading, find_sources
from comix_pl.errors import ComixError
from comix_pl.examples import Translation


def test_turns_keep_their_line_breaks(write):
    path = write("a.csv", 'Summary,Transcript\r\nDono milenge.,"A: Kal?\r\nB: Haan"\r\n')
    assert read_dialogues([path], Reading()) == [Translation("A: Kal?\nB: Haan", "Dono milenge.")]


def test_line_aligned_files(write):
    write("train.target", "Dono milenge.\n")
    (source,) = find_sources(write("train.source", "A: Kal? B: Haan")).values()
    assert read_dialogues(source, Reading()) == [Translation("A: Kal? B: Haan", "Dono milenge.")]
    write("train.target", "\n")
    with pytest.raises(ComixError, match="line 1: the summary is empty"):
        read_dialogues(source, Reading())
