"""Write each matrix-language word in the spelling that people use most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from comix_pl.text.detecting import TOKENS, Detector
from comix_pl.text.orthography import variation_key
from comix_pl.text.phonetics import hinglish_2

Meanings = Mapping[str, Counter[str]]  # for each spelling, how often it stood for each word

_MOSTLY = 0.7  # of a spelling's uses, for it to be taken as one word's
_DELIBERATE = 1.5  # what a change counts for; a spelling that is left alone is often overlooked
_RARE = 0.1  # of another spelling's count; one that has more may be another word
_COMMON = 20  # uses
_STRETCHED = re.compile(r"(.)\1{2,}|([aeiouy])\2$")
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(\w[.-]|[_/=\\])$"), re.compile(r"[.-]\w|[_/=\\]")


@dataclass(frozen=True)
class Normalizer:
    """
    Attributes:
        usual: For each spelling that is known, its word's commonest one.
        counts: How often real text has each of those words.
    """

    usual: dict[str, str]
    counts: dict[str, int]

    def __call__(self, text: str, detector: Detector) -> str:
        """All else stays as it is. A capital marks a name, but for a common first word."""
        found = list(TOKENS.finditer(text))
        parts, done, starts = [], 0, True
        for match, tag in zip(found, detector([own[0] for own in found]), strict=True):
            word, (start, end) = match[0], match.span()
            is_plain = word.islower() or (starts and word.istitle() and self._is_common(word))
            # As in a file's name, a host's or an id.
            is_joined = _JOINED_BEFORE.search(
                text, max(start - 2, 0), start
            ) or _JOINED_AFTER.match(text, end)
            if tag == detector.languages[1] and is_plain and not is_joined:
                usual = self.spell(word.lower())
                parts += [text[done:start], usual if word.islower() else usual.capitalize()]
                done = end
            starts = word in ".?!" or (starts and not word.isalnum())
        return "".join([*parts, text[done:]])

    def spell(self, word: str) -> str:
        """For a lower-case word of the matrix language. No spelling is made up."""
        if word in self.usual or not (word.isascii() and word.isalpha()):
            return self.usual.get(word, word)
        return self._by_key.get(_key(word), word)

    def _is_common(self, word: str) -> bool:
        return self.counts.get(self.spell(word.lower()), 0) >= _COMMON

    @cached_property
    def _by_key(self) -> dict[str, str]:
        ranked = sorted(self.usual.items(), key=lambda pair: self.counts.get(pair[1], 0))
        return {_key(spelling): usual for spelling, usual in ranked}

    @classmethod
    def train(cls, counts: Counter[str], sources: Iterable[Meanings]) -> Self:
        """`counts` are of real text. The first source that has a spelling decides its word."""
        usual: dict[str, str] = {}
        for meanings in sources:
            for group in _groups(meanings):
                best = max(group, key=lambda own: (counts[own], meanings[own].total()))
                for spelling in group:
                    is_borne_out = meanings[spelling].total() > 2 or _alike(spelling, best)
                    usual.setdefault(spelling, usual.get(best, best) if is_borne_out else spelling)
        totals = Counter[str]()
        for spelling in {*counts, *usual}:
            totals[usual.setdefault(spelling, spelling)] += counts[spelling]
        # What no source joins: a rare spelling that differs from another only as one word's do.
        commonest, joined = dict[str, str](), {}
        for own in sorted(totals, key=lambda own: (-totals[own], own)):
            first = commonest.setdefault(_key(own), own)
            joined[own] = first if totals[own] <= max(_RARE * totals[first], 2) else own
        usual = {spelling: joined[usual[spelling]] for spelling in sorted(usual)}
        return cls(usual, {own: totals[own] for own in usual.values() if totals[own]})


def _groups(meanings: Meanings) -> Iterable[list[str]]:
    """The spellings of each word. One that often stands for several words is by itself."""
    words: dict[str, str] = {}
    for spelling, uses in meanings.items():
        votes = {word: n * (1 if word == spelling else _DELIBERATE) for word, n in uses.items()}
        word = max(votes, key=votes.__getitem__)
        words[spelling] = word if votes[word] >= _MOSTLY * sum(votes.values()) else spelling
    groups = defaultdict(list)
    for spelling, word in sorted(words.items()):
        # A source may have two normal forms of one word, and normalize one to the other.
        groups[words[word] if _alike(word, words.get(word, "")) else word].append(spelling)
    return groups.values()


def _alike(first: str, second: str) -> bool:
    return hinglish_2(first) == hinglish_2(second)


def _key(word: str) -> str:
    return variation_key(_STRETCHED.sub(r"\1\2", word))
