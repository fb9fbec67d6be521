"""What the romanizers of the Indian scripts share."""

import re
import unicodedata
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import regex

# Invisible characters that change how a word is drawn but not how it is said.
ZERO_WIDTH = "\u00ad\u200b\u200c\u200d\u2060\ufeff"


@dataclass(frozen=True)
class Script:
    """How a language is written, and how its words are typed in Latin letters.

    Attributes:
        characters: The contents of a character class that covers the script.
        symbols: Its digits and punctuation, for `str.translate`.
        normalize: Gives the same form to all the encodings of a word.
        spell: Spells a normalized word in Latin letters.
        irregular: Normalized words whose spelling a lexicon must not change.
    """

    characters: str
    symbols: Mapping[int, int | str]
    normalize: Callable[[str], str]
    spell: Callable[[str], str]
    irregular: Container[str] = ()

    @cached_property
    def word(self) -> Any:
        """The compiled pattern of a word in this script."""
        # A joiner belongs to a word only after a native character, so emoji keep theirs.
        return regex.compile(f"(?V1)[{self.characters}][[{self.characters}]{ZERO_WIDTH}]*")

    def rewrite(self, text: str, spell: Callable[[str], str]) -> str:
        """Rewrite this script's words with `spell`, and put its digits and punctuation in Latin."""
        return self.word.sub(lambda word: spell(word[0]), text.translate(self.symbols))


def table(pairs: str) -> dict[str, str]:
    """Read "native:latin" pairs, decomposed like the words that will be looked up."""
    entries = (pair.split(":") for pair in unicodedata.normalize("NFD", pairs).split())
    return dict(entries)


class Speller:
    """Sounds a word out letter by letter, then lets spelling habits rewrite the sounds in turn.

    Sounds may be in capitals, to tell them apart until the habits are done.

    Args:
        consonants: The sound of each consonant, without its inherent vowel.
        vowel_signs: The sound of each sign that replaces that vowel.
        virama: The sign that silences that vowel.
        others: The sound of each letter that stands alone.
        habits: Pairs of a regular expression and its replacement.
    """

    def __init__(
        self,
        consonants: Mapping[str, str],
        vowel_signs: Mapping[str, str],
        virama: str,
        others: Mapping[str, str],
        habits: Sequence[tuple[str, str]],
    ) -> None:
        self._sounds = {**consonants, **vowel_signs, **others}
        self._letter = re.compile("|".join(sorted(self._sounds, key=len, reverse=True)))
        signs = "".join(vowel_signs) + virama
        self._inherent_vowel = re.compile(f"(?<=[{''.join(consonants)}])(?![{signs}])")
        self._habits = [(re.compile(pattern), typed) for pattern, typed in habits]

    def __call__(self, word: str) -> str:
        voiced = self._inherent_vowel.sub("a", word)
        spelling = self._letter.sub(lambda letter: self._sounds[letter[0]], voiced)
        spelling = re.sub("[^a-zA-Z]", "", spelling)  # viramas, and other marks without a sound
        for pattern, typed in self._habits:
            spelling = pattern.sub(typed, spelling)
        # A stray mark has no sound, but a word that vanished would shift every word after it.
        return spelling.lower() or "a"
