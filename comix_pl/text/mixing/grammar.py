"""What mixing needs to know of a matrix language's grammar, to give it an English verb."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Protocol

from comix_pl.text.pairs import Pair


class Grammar(Protocol):
    """What a grammar module, such as `text/pairs/hindi.py`, must define.

    Attributes:
        LIGHT: The verbs that carry grammar more than meaning, and never switch.
        FORMS: Every word that `inflector`'s function may give.
    """

    LIGHT: frozenset[str]
    FORMS: frozenset[str]

    def inflector(self, verbs: Iterable[str]) -> "Inflect":
        """Learn from a corpus's verbs how to inflect a light verb."""

    def is_verbalized(self, words: Sequence[str], place: int) -> bool:
        """Whether a light verb already follows the word at `place`."""


class Inflect(Protocol):
    def __call__(self, words: Sequence[str], place: int) -> str | None:
        """The light verb, inflected like the verb at `place`; None if there is no telling."""


def grammar_of(pair: Pair) -> Grammar | None:
    """The grammar module that the pair names, if it names any."""
    return import_module(f"comix_pl.text.pairs.{pair.grammar}") if pair.grammar else None


@lru_cache(maxsize=1 << 16)
def base_form(verb: str) -> str:
    """The base form of an English verb, in lower case: "buy" for "bought"."""
    from lemminflect import getLemma

    lemmas = getLemma(verb.lower(), "VERB")
    return lemmas[0] if lemmas else verb.lower()


def without_possessive(word: str) -> str:
    """The word without the ending of "Riya's", for which the matrix sentence has its own word."""
    return word.removesuffix("'s").removesuffix("’s")
