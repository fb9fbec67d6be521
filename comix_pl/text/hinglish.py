"""Phonetic keys for the ways in which people spell Hindi in Latin letters.

Models store a key's version, so its codes must never change. Other rules need another version.
"""

import re
from collections.abc import Callable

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
