"""Tell when two labels name the same class, however data sets spell or word it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_SYNONYMS = {
    "positive": "pos positivo positiva",
    "negative": "neg negativo negativa",
    "neutral": "neu neutro neutra",
    "entailment": "entail entails entailed",
    "contradiction": "contradictory contradict contradicts",
    "notentailment": "nonentailment notentailed",
}
_MEANINGS = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
LABEL_SEPARATOR = "|"  # between the labels of one text, as we write them
NOT_ENTAILMENT = "notentailment"


def label_key(label: str) -> str:
    """A key that is equal for labels that differ only in case or spacing, and for 1, +1 and 1.0."""
    key = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^\+?(-?\d+)(\.0+)?$", r"\1", key)


def meaning(label: str) -> str:
    """A key that is equal for synonyms too.

    "Contradiction" and "contradictory" share a key, as do "not entailment" and "NOT_ENTAILED".
    """
    key = re.sub(r"(?<=\w)[_-]+(?=\w)", "", label_key(label))
    return _MEANINGS.get(key, key)


def respelled(labels: Sequence[str], known: Iterable[str]) -> list[str]:
    """Spell labels as the `known` labels are spelled.

    A label becomes the known label that has its `label_key`, or else its `meaning`. If there is
    neither, it stays as it is.
    """
    by_key = {label_key(label): label for label in known}
    by_meaning = {meaning(label): label for label in by_key.values()}
    spellings = {
        label: by_key.get(label_key(label)) or by_meaning.get(meaning(label), label)
        for label in set(labels)
    }
    return [spellings[label] for label in labels]
