"""Phonetic keys for the ways in which people spell Hindi in Latin letters.

Models store a key's version, so its codes must never change. Other rules need another version.

Phonetic codes, which give the spellings of one word (nahi, nhi, nai) one form (N80).
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from pyphonetics import RefinedSoundex
from pyphonetics.exceptions import EmptyStringError

from comix_pl.errors import choose
from comix_pl.text.romanizing.devanagari import RULES, romanize_hindi
from comix_pl.text.words import bare_words

# Chat forms that have too few letters left for any rule to restore.
_SHORT = {"h": "hai", "k": "ke", "m": "mein", "b": "bhi", "nai": "nahi"}
_SHORT |= {"bi": "bhi", "bohot": "bahut", "bohut": "bahut"}
_FIRST = [
    # Letters that stand for one sound.
    ("ph", "f"),
    ("ck|q", "k"),
    ("x", "ks"),
    ("c(?=[eiy])", "s"),
    ("c+(?![hc])", "k"),
    ("w", "v"),
    ("z", "j"),
    ("m(?=[bp])", "n"),
    # Breath and a last nasal, which people write or leave out.
    ("(?<=[ctdsr])h+|(?<=.[kgjb])h+|(?<=[eo])h$", ""),
    ("ee", "i"),
    ("oo", "u"),
    ("(?<=.[eiou])n$", ""),
    # Diphthongs and glides.
    ("a+[ei]$|[ae]y$|a[ie]|ei", "e"),
    ("[ao]u", "o"),
    ("(?<=.)y(?=[ei])", ""),
    ("y", "i"),
    (r"(.)\1+", r"\1"),
    # The inherent vowel, spelled a, e or not at all. Short words need their last one.
    ("(?<=.)[ae](?=.)", ""),
    ("(?<=...)a$", ""),
    ("(?<=.)o(?=.)", "u"),
    ("(?<=.)ru(?=.)", "ri"),
    ("^e", "i"),
    # This far into a word, the consonants tell it from others.
    ("(?<=....)[iu](?=.)", ""),
    (r"(.)\1+", r"\1"),
]
# The first's rules, rearranged and added to by a search on Dakshina's training lexicon.
_SECOND = [
    ("(?<=^[td])h", "H"),  # kept from the next rules, since breath at the start is seldom left out
    ("^ksh", "sh"),
    ("rh", "d"),
    ("ea", "i"),
    ("tch", "ch"),
    ("ph", "f"),
    ("ck|q", "k"),
    ("x", "ks"),
    ("c(?=[eiy])", "s"),
    ("c+(?![hc])", "k"),
    ("w", "v"),
    ("z", "j"),
    ("m(?=[bp])", "n"),
    ("(?<=[ctdsr])h+|(?<=.[kgjb])h+|(?<=[eo])h$", ""),
    ("ee", "i"),
    ("oo", "u"),
    ("(?<=.[eiou])n$", ""),
    ("a+[ei]$|[ae]y$|a[ie]|ei", "e"),
    ("(?<=.[^aeiou])y[ae]$", "i"),
    ("[ao]u", "o"),
    ("(?<=.)y(?=[ei])", ""),
    ("y", "i"),
    ("(?<=...)[ae](?=....)", ""),
    (r"(.)\1+", r"\1"),
    ("(?<=.)[ae](?=.)", ""),
    # The longer a word, the fewer of its vowels are needed to tell it from others.
    ("(?<=..)[iu](?=..)", ""),
    ("(?<=....)a$", ""),
    (r"(?<=..)(.)\1+", r"\1"),
    ("(?<=....)e$", "i"),
    ("(?<=...)[aeiou](?=.)", ""),
    ("(?<=...)h(?=[^aeiou])", ""),
    ("(?<=.)o(?=...)", "u"),
    ("^[aeiou](?=.....)|^[ei](?=...)|^e(?=..)", "a"),
    ("(?<=.)[iu](?=....)", ""),
    ("ru(?=.)", "ri"),
    ("(?<=...)g", "j"),
    ("(?<=.)r(?=....)", ""),
    ("(?<=...)[aeiou](?=.)", ""),
    ("(?<=[^aeiou])m(?=...)", "n"),
    ("H", "h"),
]
_LATIN = re.compile("[a-z]+")


def _key(rules: list[tuple[str, str]]) -> Callable[[str], str]:
    """For a lower-case word. Digits and other scripts stay as they are."""
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def rewrite(found: re.Match[str]) -> str:
        letters = found[0]
        for pattern, replacement in compiled:
            letters = pattern.sub(replacement, letters)
        return letters

    return lambda word: _LATIN.sub(rewrite, _SHORT.get(word, word))


first_key, second_key = _key(_FIRST), _key(_SECOND)


_REFINED_SOUNDEX = RefinedSoundex()
_ACCENT = re.compile("[\u0300-\u036f]")


def _by_rule(word: str) -> str:
    """Codes must never change, so only Devanagari is romanized for them, and by the rules alone."""
    return word if word.isascii() else RULES.rewrite(word, romanize_hindi)


@lru_cache(maxsize=1 << 18)
def soundex(word: str) -> str:
    """The Refined Soundex code of a word; a word without letters is its own code."""
    word = _by_rule(word)
    if not any(character.isalpha() for character in word):
        return word
    try:
        return _REFINED_SOUNDEX.phonetics(word)
    except (EmptyStringError, IndexError):  # letters that have no Latin reading
        return word


def _plain(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", _by_rule(word)).lower())


@lru_cache(maxsize=1 << 18)
def hinglish_1(word: str) -> str:
    """A code that keeps the vowels which tell Hindi words apart."""
    return first_key(_plain(word))


@lru_cache(maxsize=1 << 18)
def hinglish_2(word: str) -> str:
    return second_key(_plain(word))


SCHEMES: dict[str, Callable[[str], str]] = {
    "soundex": soundex,
    "hinglish-1": hinglish_1,
    "hinglish-2": hinglish_2,
}
NEWEST = {"hinglish": "hinglish-2"}  # what users mean by a name without a version
_DIGITS = re.compile(r"(\d+)")


def versioned(scheme: str) -> str:
    """The name that models store, and that signatures have."""
    return choose("phonetic scheme", scheme, {name: name for name in SCHEMES} | NEWEST)


def phonetic(text: str, scheme: str = "soundex") -> str:
    """The codes of a text's words, separated by spaces. Punctuation has none."""
    return " ".join(map(SCHEMES[versioned(scheme)], bare_words(text)))


def scored_codes(text: str, scheme: str = "soundex") -> str:
    """The codes that scores compare. Soundex alone would make Rs500 and Rs9000 one word."""
    if scheme != "soundex":
        return phonetic(text, scheme)
    runs = (filter(None, _DIGITS.split(word)) for word in bare_words(text))
    return " ".join("_".join(map(soundex, word)) for word in runs)


def scored_name(scheme: str) -> str:
    """Those codes' name in a signature."""
    return "soundex+digits" if scheme == "soundex" else versioned(scheme)
