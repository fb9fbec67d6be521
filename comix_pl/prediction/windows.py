"""Fit texts into what a model reads at once. Both channels are cut at the same word."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy
from numpy.typing import NDArray

from comix_pl.prediction.tokenizer import Word, WordTokenizer


@dataclass
class Window:
    """A stretch of a text, as one row of a batch.

    Attributes:
        words: All that the model reads.
        target: What the task wants for it.
        lead: How many of the words come before the stretch, as a question does.
        start: Where in its text the stretch begins.
        cut: Whether some of the text is in no window.
    """

    words: list[Word]
    target: Any = None
    lead: int = 0
    start: int = 0
    cut: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.words) - self.lead


def slide(
    tokenizer: WordTokenizer,
    words: Sequence[Word],
    limit: int,
    overlap: float = 0.0,
    lead: Sequence[Word] = (),
) -> list[Window]:
    """Windows that cover `words`, each after `lead`. A word too long for one loses its end."""
    if tokenizer.source_length([*lead, *words]) <= limit:
        return [Window([*lead, *words], lead=len(lead))]
    text_room, phonetic_room = (max(limit - used, 1) for used in tokenizer.lengths(lead))
    words = [Word(word.ids[:text_room], word.phonetic_ids[:phonetic_room]) for word in words]
    windows, start = [], 0
    while True:
        end, pieces, phonetic = start, 0, 0
        while end < len(words):
            pieces, phonetic = pieces + len(words[end].ids), phonetic + len(words[end].phonetic_ids)
            if pieces > text_room or phonetic > phonetic_room:
                break
            end += 1
        windows.append(Window([*lead, *words[start:end]], lead=len(lead), start=start))
        if end == len(words):
            return windows
        start = end - int((end - start) * overlap)


def truncate(
    tokenizer: WordTokenizer, words: Sequence[Word], limit: int, beside: Sequence[Word] = ()
) -> list[Word]:
    """As many of the first words as fit, leaving room for those `beside` them."""
    return slide(tokenizer, words, limit, lead=beside)[0].words[len(beside) :]


def stitch(windows: Sequence[Window], values: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One row per word of a text, from a row per word of each window.

    Neighbours meet in the middle of their overlap, so each word is read with the most context.
    """
    seams = [(second.start + first.end) // 2 for first, second in pairwise(windows)]
    shares = pairwise([0, *seams, windows[-1].end])
    return numpy.concatenate(
        [
            rows[begin - window.start : end - window.start]
            for window, rows, (begin, end) in zip(windows, values, shares, strict=True)
        ]
    )
