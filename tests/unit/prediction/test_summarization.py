"""The baseline of a summary."""

import pytest

from comix_pl.prediction.tasks.summarization import first_turns


@pytest.mark.parametrize("between", [" ", "\n", "\n\n "])
def test_the_echo_is_three_turns_however_they_are_parted(between):
    turns = ["Riya: Kal 5:30 baje?", "#Person2#: Haan. Theek hai.", "Riya: Pakka?", "Om: Pakka."]
    assert first_turns(between.join(turns)) == " ".join(turns[:3])


def test_lines_without_speakers_are_turns():
    assert first_turns("\nek\ndo\nteen\nchaar") == "ek do teen"
