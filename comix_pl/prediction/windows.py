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
        words: All that the model reads: the lead, and then the stretch.
        target: What the model should give for it, in a form that the task chooses.
        lead: How many of the words come before the stretch, as a question does.
        start: The number of the stretch's first word in its text.
        cut: Whether part of the text is in no window.
    """

    words: list[Word]
    target: Any = None
    lead: int = 0
    start: int = 0
    cut: bool = False

    @property
    def end(self) -> int:
        """The number in its text of the first word after the stretch."""
        return self.start + len(self.words) - self.lead


def slide(
    tokenizer: WordTokenizer,
    words: Sequence[Word],
    limit: int,
    overlap: float = 0.0,
    lead: Sequence[Word] = (),
) -> list[Window]:
    """Cover a text with windows that the model can read. A word too long for one loses its end.

    Args:
        tokenizer: The model's.
        words: The text.
        limit: The most pieces of a window in either channel, special tokens included.
        overlap: The share of a window's words that the next window reads again.
        lead: Words that begin every window, such as a question.

    Returns:
        At least one window, in the order of the text.
    """
    if tokenizer.source_length([*lead, *words]) <= limit:
        return [Window([*lead, *words], lead=len(lead))]
    text_used, phonetic_used = tokenizer.lengths(lead)
    text_room = max(limit - text_used, 1)
    phonetic_room = max(limit - phonetic_used, 1)
    words = [Word(word.ids[:text_room], word.phonetic_ids[:phonetic_room]) for word in words]
    windows = []
    start = 0
    while True:
        end = _window_end(words, start, text_room, phonetic_room)
        windows.append(Window([*lead, *words[start:end]], lead=len(lead), start=start))
        if end == len(words):
            return windows
        start = end - int((end - start) * overlap)


def _window_end(words: Sequence[Word], start: int, text_room: int, phonetic_room: int) -> int:
    """The number of the first word from `start` on for which a channel has no room left."""
    for end in range(start, len(words)):
        text_room -= len(words[end].ids)
        phonetic_room -= len(words[end].phonetic_ids)
        if text_room < 0 or phonetic_room < 0:
            return end
    return len(words)


def truncate(
    tokenizer: WordTokenizer, words: Sequence[Word], limit: int, beside: Sequence[Word] = ()
) -> list[Word]:
    """As many of the first words as fit in `limit` pieces, together with the words `beside`."""
    return slide(tokenizer, words, limit, lead=beside)[0].words[len(beside) :]


def stitch(windows: Sequence[Window], values: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Join the windows' values into one row for each word of their text.

    Neighbours meet in the middle of their overlap, so each word is read with the most context.

    Args:
        windows: A text's, from `slide`.
        values: For each window, [words of its stretch, ...].

    Returns:
        [words of the text, ...]
    """
    seams = [(second.start + first.end) // 2 for first, second in pairwise(windows)]
    kept_spans = pairwise([0, *seams, windows[-1].end])
    kept_rows = [
        rows[start - window.start : end - window.start]
        for window, rows, (start, end) in zip(windows, values, kept_spans, strict=True)
    ]
    return numpy.concatenate(kept_rows)
