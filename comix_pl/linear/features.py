"""What the linear model sees, as hashes. Anyone can test a guess against a hash, so a text's
identifiers are hidden before it gets here: see `text.preparation`.

Stored weights go by these hashes. Other features need another `VERSION`, beside this one.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from xxhash import xxh3_64_intdigest

from comix_pl.text.preparation import mended, nfc
from comix_pl.text.words import tokenize

VERSION = 1
_REACH = 2  # words on either side
Hashes = list[int]


def _hash(feature: str, group: int = 0) -> int:
    """The group is no seed, because short strings collide between neighbouring seeds."""
    return xxh3_64_intdigest(f"{group} {feature}".encode(errors="replace"))


def _folded(text: str) -> str:
    return nfc(mended(text)).lower()


def text_features(fields: Sequence[str]) -> list[Hashes]:
    """Each field's words and word pairs, and then the character n-grams of the last."""
    groups = []
    for group, field in enumerate(fields, 1):
        words = tokenize(_folded(field))
        groups.append([_hash(gram, group) for gram in [*words, *map(" ".join, pairwise(words))]])
    return [*groups, character_features(fields)]


def single_word_features(fields: Sequence[str]) -> Hashes:
    """The last field's words, without its marks."""
    words = tokenize(_folded(fields[-1]))
    return [_hash(word, len(fields)) for word in words if word[0].isalnum()]


def character_features(fields: Sequence[str]) -> Hashes:
    """The character n-grams of the last field's words."""
    words = _folded(fields[-1]).split()
    return [gram for word in words for gram in _character_grams(word)]


@lru_cache(maxsize=1 << 14)
def _character_grams(word: str) -> Hashes:
    padded = f" {word} "
    return [
        _hash(padded[n : n + size]) for size in range(2, 6) for n in range(len(padded) - size + 1)
    ]


def word_features(tokens: Sequence[str]) -> list[Hashes]:
    """For each word: its affixes, and the spelling and shape of the five words around it."""
    words = [*[""] * _REACH, *(nfc(mended(token)) for token in tokens), *[""] * _REACH]
    return [
        [
            *_affixes(words[at + _REACH]),
            *(feature for n in range(2 * _REACH + 1) for feature in _neighbour(words[at + n], n)),
        ]
        for at in range(len(tokens))
    ]


@lru_cache(maxsize=1 << 14)
def _affixes(word: str) -> Hashes:
    ends = ((word.lower()[:size], word.lower()[-size:]) for size in range(1, 5))
    return [_hash("bias"), *{_hash(end, side) for pair in ends for side, end in enumerate(pair, 1)}]


@lru_cache(maxsize=1 << 16)
def _neighbour(word: str, place: int) -> Hashes:
    shape = re.sub(r"\d+", "9", re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", word)))
    return [_hash(word.lower(), 10 + place), _hash(shape, 20 + place)]
