"""A phonetic key for the ways in which people spell Hindi in Latin letters.

Models store the scheme's name, so its codes must never change. Other rules need another name.
"""

import re

# Chat forms that have too few letters left for any rule to restore.
_SHORT = {"h": "hai", "k": "ke", "m": "mein", "b": "bhi", "nai": "nahi"}
_SHORT |= {"bi": "bhi", "bohot": "bahut", "bohut": "bahut"}
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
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
]
_LATIN = re.compile("[a-z]+")


def hinglish_key(word: str) -> str:
    """For a lower-case word. Digits and other scripts stay as they are."""
    return _LATIN.sub(lambda letters: _rewrite(letters[0]), _SHORT.get(word, word))


def _rewrite(letters: str) -> str:
    for pattern, replacement in _RULES:
        letters = pattern.sub(replacement, letters)
    return letters
