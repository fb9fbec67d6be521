"""Phonetic codes, which give the spellings of a word (nahi, nhi, nai) the same form (N80).

`soundex` is the Refined Soundex of the CoMix paper. The `hinglish` schemes are rules for the ways
in which people spell Hindi in Latin letters.

Models store a scheme's version, so its codes must never change. Other rules need another version.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from pyphonetics import RefinedSoundex
from pyphonetics.exceptions import EmptyStringError

from comix_pl.errors import choose
from comix_pl.text.romanizing.devanagari import RULES, romanize_hindi
from comix_pl.text.words import bare_words

# Chat forms that have too few letters left for any rule to restore.
_CHAT_FORMS = {
    "h": "hai", "k": "ke", "m": "mein", "b": "bhi", "nai": "nahi",
    "bi": "bhi", "bohot": "bahut", "bohut": "bahut",
}  # fmt: skip
# A rule is a regular expression and its replacement. The rules are applied in order.
_HINGLISH_1_RULES = [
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
# The rules above, rearranged and added to by a search on Dakshina's training lexicon.
_HINGLISH_2_RULES = [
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
_HINGLISH_1 = [(re.compile(pattern), replacement) for pattern, replacement in _HINGLISH_1_RULES]
_HINGLISH_2 = [(re.compile(pattern), replacement) for pattern, replacement in _HINGLISH_2_RULES]
NEWEST = {"hinglish": "hinglish-2"}  # what users mean by a name without a version

_LATIN = re.compile("[a-z]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_DIGITS = re.compile(r"(\d+)")
_REFINED_SOUNDEX = RefinedSoundex()


def phonetic(text: str, scheme: str = "soundex") -> str:
    """The codes of a text's words, separated by spaces. Punctuation has no code."""
    return " ".join(map(SCHEMES[versioned_scheme(scheme)], bare_words(text)))


def versioned_scheme(scheme: str) -> str:
    """A scheme's name with its version, as models and signatures store it."""
    return choose("phonetic scheme", scheme, {name: name for name in SCHEMES} | NEWEST)


def scored_codes(text: str, scheme: str = "soundex") -> str:
    """The codes that scores compare: those of `phonetic`, but always with a word's digits.

    Soundex alone would make Rs500 and Rs9000 the same word.
    """
    if scheme != "soundex":
        return phonetic(text, scheme)
    codes = []
    for word in bare_words(text):
        runs = [run for run in _DIGITS.split(word) if run]  # digits and the rest, by turns
        codes.append("_".join(map(soundex, runs)))
    return " ".join(codes)


def scored_name(scheme: str) -> str:
    """What a score's signature calls the codes from `scored_codes`."""
    return "soundex+digits" if scheme == "soundex" else versioned_scheme(scheme)


@lru_cache(maxsize=1 << 18)
def soundex(word: str) -> str:
    """The Refined Soundex code of a word. A word without letters is returned as it is."""
    word = _romanized(word)
    if not any(character.isalpha() for character in word):
        return word
    try:
        return _REFINED_SOUNDEX.phonetics(word)
    except (EmptyStringError, IndexError):  # letters that have no Latin reading
        return word


@lru_cache(maxsize=1 << 18)
def hinglish_1(word: str) -> str:
    """A word's code, which keeps the vowels that tell Hindi words apart."""
    return _apply_rules(_HINGLISH_1, word)


@lru_cache(maxsize=1 << 18)
def hinglish_2(word: str) -> str:
    """A word's code, which keeps fewer of a long word's vowels than `hinglish_1` does."""
    return _apply_rules(_HINGLISH_2, word)


SCHEMES: dict[str, Callable[[str], str]] = {
    "soundex": soundex,
    "hinglish-1": hinglish_1,
    "hinglish-2": hinglish_2,
}


def _apply_rules(rules: Sequence[tuple[re.Pattern[str], str]], word: str) -> str:
    """Rewrite a word's Latin letters, without case or accents. Digits and other scripts stay."""

    def rewrite(run: re.Match[str]) -> str:
        letters = run[0]
        for pattern, replacement in rules:
            letters = pattern.sub(replacement, letters)
        return letters

    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", _romanized(word)).lower())
    return _LATIN.sub(rewrite, _CHAT_FORMS.get(plain, plain))


def _romanized(word: str) -> str:
    """Romanize only Devanagari, and by the fixed rules alone, since codes must never change."""
    return word if word.isascii() else RULES.rewrite(word, romanize_hindi)
