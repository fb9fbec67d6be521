"""Phonetic codes, which give the spellings of one word (nahi, nhi, nai) one form (N80)."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from pyphonetics import RefinedSoundex
from pyphonetics.exceptions import EmptyStringError

from comix_pl.errors import choose
from comix_pl.text.hinglish import hinglish_key
from comix_pl.text.romanize import Romanizer
from comix_pl.text.words import bare_words

_REFINED_SOUNDEX = RefinedSoundex()
_ACCENT = re.compile("[\u0300-\u036f]")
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


@lru_cache(maxsize=1 << 18)
def hinglish(word: str) -> str:
    """A code that keeps the vowels which tell Hindi words apart."""
    return hinglish_key(_ACCENT.sub("", unicodedata.normalize("NFKD", _ROMANIZE(word)).lower()))


SCHEMES: dict[str, Callable[[str], str]] = {"soundex": soundex, "hinglish": hinglish}
_DIGITS = re.compile(r"(\d+)")


def phonetic(text: str, scheme: str = "soundex") -> str:
    """The codes of a text's words, separated by spaces. Punctuation has none."""
    return " ".join(map(choose("phonetic scheme", scheme, SCHEMES), bare_words(text)))


def scored_codes(text: str, scheme: str = "soundex") -> str:
    """The codes that scores compare. Soundex alone would make Rs500 and Rs9000 one word."""
    if scheme != "soundex":
        return phonetic(text, scheme)
    runs = (filter(None, _DIGITS.split(word)) for word in bare_words(text))
    return " ".join("_".join(map(soundex, word)) for word in runs)


def scored_name(scheme: str) -> str:
    """Those codes' name in a signature."""
    return "soundex+digits" if scheme == "soundex" else scheme
