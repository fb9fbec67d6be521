"""Phonetic codes, which give the spellings of one word (nahi, nhi, nai) one form (N80)."""

from collections.abc import Callable
from functools import lru_cache

from pyphonetics import RefinedSoundex
from pyphonetics.exceptions import EmptyStringError

from comix_pl.errors import choose
from comix_pl.text.romanize import Romanizer
from comix_pl.text.words import bare_words

_REFINED_SOUNDEX = RefinedSoundex()
_ROMANIZE = Romanizer("hi")


@lru_cache(maxsize=1 << 18)
def soundex(word: str) -> str:
    """The Refined Soundex code of a word; a word without letters is its own code."""
    word = _ROMANIZE(word)
    if not any(character.isalpha() for character in word):
        return word
    try:
        return _REFINED_SOUNDEX.phonetics(word)
    except (EmptyStringError, IndexError):  # letters that have no Latin reading
        return word


SCHEMES: dict[str, Callable[[str], str]] = {"soundex": soundex}


def phonetic(text: str, scheme: str = "soundex") -> str:
    """The codes of a text's words, separated by spaces. Punctuation has none."""
    return " ".join(map(choose("phonetic scheme", scheme, SCHEMES), bare_words(text)))
