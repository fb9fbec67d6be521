"""Learn how a task's texts are spelled and punctuated, and write other text likewise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Self

from comix_pl.text.words import JOINED, bare_words, token_spans

_CLOSING_MARKS = ".,?!:;%"
# A spelling is replaced only if its count is under this share of the commonest spelling's.
# A more frequent spelling may be another word.
_RARE_SHARE = 0.1
_VOWEL = "[aeiou]"
_CONSONANT = "[^aeiouh]"
# The differences in spelling that seldom tell two words apart. A phonetic code ignores too many:
# it would join kaun to ko, and teen to thi.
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
    """A key that is equal for spellings that differ only by `_VARIATIONS`."""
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
        """Count the texts' spellings that may be of this word, if it is in small Latin letters."""
        is_plain = word.isascii() and word.isalpha() and word.islower()
        return self._counts.get(variation_key(word), Counter()) if is_plain else Counter()

    def usual(self, word: str) -> str:
        """The word, or if the texts seldom spell it so, their commonest spelling of it."""
        variants = self.variants(word)
        if not variants:
            return word
        [(commonest, count)] = variants.most_common(1)
        is_rare = count > 1 and variants[word] < _RARE_SHARE * count
        return commonest if is_rare else word


@dataclass(frozen=True)
class Orthography:
    """The habits of writing that a set of texts has. Calling it applies them to a sentence.

    Attributes:
        joined: The marks that mostly follow a word without a space.
        capitals: The share of texts that begin with a capital letter.
        spellings: The texts' usual spellings. With None, words are not respelled.
    """

    joined: str = ""
    capitals: float = 0.0
    spellings: Spellings | None = None

    @classmethod
    def learn(cls, texts: Sequence[str], spellings: Spellings | None = None) -> Self:
        """Count the texts' habits of spacing and capitals. `spellings` are kept as they are."""
        votes = Counter[str]()  # by mark: its uses without a space before it, less those with
        for text in texts:
            for start, _ in token_spans(text):
                if start and text[start] in _CLOSING_MARKS:
                    votes[text[start]] += -1 if text[start - 1].isspace() else 1
        joined = "".join(mark for mark in _CLOSING_MARKS if votes[mark] >= 0)
        capitals = sum(text[:1].isupper() for text in texts) / max(len(texts), 1)
        return cls(joined, capitals, spellings)

    def __call__(self, tokens: Sequence[str]) -> tuple[str, ...]:
        """Rewrite a sentence token for token, so that tags stay attached.

        A mark that takes no space before it comes back with `JOINED` in front.
        """
        first, *rest = map(self.spellings.usual, tokens) if self.spellings else tokens
        # Seeded by the sentence, so that it is always written in the same way.
        if Random(" ".join(tokens)).random() < self.capitals:
            first = first[:1].upper() + first[1:]
        written = [first]
        for token in rest:
            is_joined = len(token) == 1 and token in self.joined
            written.append(JOINED + token if is_joined else token)
        return tuple(written)
