"""The kinds of example that readers produce and tasks consume."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Translation:
    """An English sentence and its code-mixed rendering."""

    source: str
    target: str


@dataclass(frozen=True)
class Tagged:
    """Words, each with its Universal POS tag."""

    words: tuple[str, ...]
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Parallel:
    """A sentence in the matrix language, whose grammar mixed text follows, and in English."""

    matrix: Tagged
    english: Tagged
