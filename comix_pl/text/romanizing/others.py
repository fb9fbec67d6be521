"""Spell the scripts that we have no rules for, with uroman (Hermjakob, May and Knight 2018)."""

import re
from functools import cache, partial
from typing import Any

import regex

from comix_pl.text.language_tags import LONG_CODES
from comix_pl.text.preparation import nfc
from comix_pl.text.romanizing.scripts import Script

_OTHER_SCRIPTS = r"[[\p{L}\p{M}\p{Nd}]--[\p{Latin}\p{Common}\p{Inherited}]]"
# The punctuation of Urdu and Arabic, of India's scripts, and of East Asia's.
_MARKS: dict[int, int | str] = dict(str.maketrans("،؛؟۔٪٫٬।॥。、！？，", ",;?.%.,...,!?,"))
_INDIAN = regex.compile("[\u0980-\u0dff]")
# uroman spells India's scripts letter for letter. People mark no long vowel, and type ch for c.
_HABITS = [
    (re.compile(pattern), typed)
    for pattern, typed in [
        (r"([aeiou])\1", r"\1"),
        (r"([tdnl])\1{2,}", r"\1\1"),
        ("c+h?", "ch"),
        ("m(?=[cdgjkt])", "n"),
    ]
]


@cache
def _uroman() -> Any:
    from uroman import Uroman  # it takes seconds to read its tables

    return Uroman()


def _spell(language: str, word: str) -> str:
    romanized = _uroman().romanize_string(word, lcode=LONG_CODES.get(language, language))
    spelling = "".join(romanized.split())
    if _INDIAN.match(word):
        for pattern, typed in _HABITS:
            spelling = pattern.sub(typed, spelling)
    return spelling or "a"  # a word that vanished would shift every word after it


def any_script(language: str) -> Script:
    """A `Script` that covers every script but Latin, and is read as in this language."""
    return Script(
        characters=_OTHER_SCRIPTS, symbols=_MARKS, normalize=nfc, spell=partial(_spell, language)
    )
