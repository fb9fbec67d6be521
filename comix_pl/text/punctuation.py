"""Cut raw text into tokens as a tagger's training data was cut."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from comix_pl.text.words import LINK, token_spans

_LINK = re.compile(LINK)
Span = tuple[int, int]


@dataclass(frozen=True)
class Punctuation:
    """The marks that stay joined to a word. Any other mark is a token by itself.

    Attributes:
        leading: The marks that stay joined before a word's letters.
        inner: The marks that stay joined between its letters.
        trailing: The marks that stay joined after its letters.
        whole_links: Whether a link is a single token, whatever marks it has.
    """

    leading: str = "#@"
    inner: str = "_"
    trailing: str = ""
    whole_links: bool = True

    @classmethod
    def learn(cls, tokens: Iterable[str]) -> Self:
        """Keep a mark joined where the tokens have it so more often than by itself."""
        counts = Counter[tuple[str, str]]()  # by mark and place
        whole_links = 0
        cut_links = 0
        for token, times in Counter(tokens).items():
            if _LINK.match(token):
                whole_links += times
            elif token in ("http", "https"):
                cut_links += times
            else:
                for (start, _), place in _marks(token):
                    counts[token[start], place] += times

        def joined_marks(place: str, defaults: str) -> str:
            # A default has one vote more, which decides for the marks that the data lacks.
            votes = counts + Counter((mark, place) for mark in defaults)
            marks = sorted({mark for mark, _ in votes})
            return "".join(mark for mark in marks if votes[mark, place] > votes[mark, "alone"])

        return cls(
            leading=joined_marks("leading", cls.leading),
            inner=joined_marks("inner", cls.inner),
            trailing=joined_marks("trailing", cls.trailing),
            whole_links=whole_links >= cut_links,
        )

    def spans(self, text: str) -> list[Span]:
        """Where each of the text's tokens begins and ends."""
        return [
            (word.start() + start, word.start() + end)
            for word in re.finditer(r"\S+", text)
            for start, end in self._cut(word[0])
        ]

    def _cut(self, word: str) -> list[Span]:
        """The spans of the tokens in a stretch of text that has no spaces."""
        uncut: set[int] = set()  # the offsets at which no token may begin
        for (start, end), place in _marks(word):
            mark = word[start]
            if place == "leading" and mark in self.leading:
                uncut.add(end)
            elif place == "inner" and mark in self.inner:
                uncut.update((start, end))
            elif place == "trailing" and mark in self.trailing:
                uncut.add(start)
        link = _LINK.search(word) if self.whole_links else None
        if link:
            uncut.update(range(link.start() + 1, link.end()))

        tokens: list[Span] = []
        for start, end in token_spans(word):
            if tokens and start in uncut:
                start, _ = tokens.pop()
            tokens.append((start, end))
        return tokens


def _marks(word: str) -> Iterator[tuple[Span, str]]:
    """Each mark in a word, and its place: `leading`, `inner`, `trailing` or `alone`."""
    spans = token_spans(word)
    letter_starts = [start for start, _ in spans if word[start].isalnum()]
    for start, end in spans:
        if word[start].isalnum():
            continue
        if not letter_starts:
            place = "alone"
        elif start < letter_starts[0]:
            place = "leading"
        elif start < letter_starts[-1]:
            place = "inner"
        else:
            place = "trailing"
        yield (start, end), place
