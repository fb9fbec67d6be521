"""Cut raw text into tokens as a tagger's training data was cut."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from comix_pl.text.words import LINK, token_spans

_LINK = re.compile(LINK)
_PLACES = ("leading", "inner", "trailing")
Span = tuple[int, int]


@dataclass(frozen=True)
class Punctuation:
    """The marks that stay joined to a word, by where in it they stand. Others are tokens."""

    leading: str = "#@"
    inner: str = "_"
    trailing: str = ""
    whole_links: bool = True

    @classmethod
    def learn(cls, tokens: Iterable[str]) -> Self:
        """A mark stays joined where the data has it so more often than by itself."""
        counts, links = Counter[tuple[str, str]](), 0
        for token, times in Counter(tokens).items():
            if _LINK.match(token) or token in ("http", "https"):
                links += times if _LINK.match(token) else -times
            else:
                for (start, _), place in _marks(token):
                    counts[token[start], place] += times

        def joined(place: str) -> str:
            usual = getattr(cls, place)  # for the marks that the data lacks
            marks = sorted({mark for mark, _ in counts} | set(usual))
            return "".join(m for m in marks if counts[m, place] + (m in usual) > counts[m, "alone"])

        return cls(joined("leading"), joined("inner"), joined("trailing"), links >= 0)

    def spans(self, text: str) -> list[Span]:
        """Where each token begins and ends."""
        return [
            (word.start() + start, word.start() + end)
            for word in re.finditer(r"\S+", text)
            for start, end in self._cut(word[0])
        ]

    def _cut(self, word: str) -> list[Span]:
        spans = token_spans(word)
        inside: set[int] = set()  # the edges that are no cuts
        for (start, end), place in _marks(word):
            if place in _PLACES and word[start] in getattr(self, place):
                inside |= {"leading": {end}, "inner": {start, end}, "trailing": {start}}[place]
        if self.whole_links and (link := _LINK.search(word)):
            inside |= set(range(link.start() + 1, link.end()))
        tokens: list[Span] = []
        for start, end in spans:
            tokens.append((tokens.pop()[0] if tokens and start in inside else start, end))
        return tokens


def _marks(word: str) -> Iterator[tuple[Span, str]]:
    """Each mark in a word, and its place: one of `_PLACES`, or alone."""
    spans = token_spans(word)
    letters = [start for start, _ in spans if word[start].isalnum()]
    for start, end in spans:
        if not letters:
            yield (start, end), "alone"
        elif not word[start].isalnum():
            yield (start, end), _PLACES[(start > letters[0]) + (start > letters[-1])]
