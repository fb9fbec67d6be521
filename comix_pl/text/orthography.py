"""How a task's texts are written, so that other text can be written likewise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Self

from comix_pl.text.words import JOINED, bare_words, token_spans

_CLOSING = ".,?!:;%"
_USUAL = 0.1  # of its commonest spelling's count; a spelling that has more may be another word
_VOWEL, _CONSONANT = "[aeiou]", "[^aeiouh]"
# Only what seldom tells two words apart. A phonetic key would join kaun to ko, and teen to thi.
_VARIATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ee", "i"),
        ("oo", "u"),
        ("w", "v"),
        ("z", "j"),
        ("ph", "f"),
        ("(ch?)+h", "ch"),
        ("(?<=..)ei?n$", "e"),
        ("aa(?=...)|(?<=..)aa", "a"),  # but kaam is not kam
        (f"({_VOWEL}{_CONSONANT}h?)a(?={_CONSONANT}h?{_VOWEL})", r"\1"),
    ]
]


@lru_cache(maxsize=1 << 16)
def variation_key(word: str) -> str:
    for pattern, replacement in _VARIATIONS:
        word = pattern.sub(replacement, word)
    return word


class Spellings:
    """Which spellings of each matrix-language word the mixed texts have, and how often.

    Args:
        texts: Mixed texts, each with its English or "". Words that both have are not counted.
    """

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for mixed, english in texts:
            copied = set(bare_words(english))
            for word in bare_words(mixed):
                if word.isascii() and word.isalpha() and word not in copied:
                    self._counts[variation_key(word)][word] += 1

    def variants(self, word: str) -> Counter[str]:
        """The spellings that may be of the same word."""
        is_plain = word.isascii() and word.isalpha() and word.islower()
        return self._counts.get(variation_key(word), Counter()) if is_plain else Counter()

    def usual(self, word: str) -> str:
        """The word, or if the texts seldom spell it so, their commonest spelling of it."""
        for commonest, count in (variants := self.variants(word)).most_common(1):
            if count > 1 and variants[word] < _USUAL * count:
                return commonest
        return word


@dataclass(frozen=True)
class Orthography:
    """
    Attributes:
        joined: The marks that mostly follow a word without a space.
        capitals: The share of texts that begin with a capital letter.
    """

    joined: str = ""
    capitals: float = 0.0
    spellings: Spellings | None = None

    @classmethod
    def learn(cls, texts: Sequence[str], spellings: Spellings | None = None) -> Self:
        votes = Counter[str]()
        for text in texts:
            for start, _ in token_spans(text):
                if start and text[start] in _CLOSING:
                    votes[text[start]] += -1 if text[start - 1].isspace() else 1
        capitals = sum(text[:1].isupper() for text in texts) / max(len(texts), 1)
        return cls("".join(mark for mark in _CLOSING if votes[mark] >= 0), capitals, spellings)

    def __call__(self, tokens: Sequence[str]) -> tuple[str, ...]:
        """One token for each, so that tags stay attached. A joined mark begins with `JOINED`."""
        first, *rest = map(self.spellings.usual, tokens) if self.spellings else tokens
        if Random(" ".join(tokens)).random() < self.capitals:
            first = first[:1].upper() + first[1:]
        return first, *(JOINED + t if len(t) == 1 and t in self.joined else t for t in rest)
