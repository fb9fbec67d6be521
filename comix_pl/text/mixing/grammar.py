"""How a matrix language takes an English verb, as far as its pair says."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Protocol

from comix_pl.text.pairs import Pair


class Grammar(Protocol):
    """A module beside the pairs' files, such as `text/pairs/hindi.py`.

    Attributes:
        LIGHT: The verbs that carry grammar more than meaning, and never switch.
        FORMS: Every word that `inflector`'s function may give.
    """

    LIGHT: frozenset[str]
    FORMS: frozenset[str]

    def inflector(self, verbs: Iterable[str]) -> "Inflect":
        """Given a corpus's verbs."""

    def is_verbalized(self, words: Sequence[str], place: int) -> bool:
        """Whether a light verb follows this word already."""


class Inflect(Protocol):
    def __call__(self, words: Sequence[str], place: int) -> str | None:
        """The light verb that is inflected as this verb is; None if there is no telling."""


def grammar_of(pair: Pair) -> Grammar | None:
    return import_module(f"comix_pl.text.pairs.{pair.grammar}") if pair.grammar else None


@lru_cache(maxsize=1 << 16)
def base_form(verb: str) -> str:
    """Of an English verb: buy for bought."""
    from lemminflect import getLemma

    return next(iter(getLemma(verb.lower(), "VERB")), verb.lower())
