"""When two spellings are one class, and what a label means however a data set words it."""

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
    """Equal for labels that differ only in case or spacing, and for 1, +1 and 1.0."""
    key = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^\+?(-?\d+)(\.0+)?$", r"\1", key)


def meaning(label: str) -> str:
    """One key for "Contradiction" and "contradictory", or "not entailment" and "NOT_ENTAILED"."""
    key = re.sub(r"(?<=\w)[_-]+(?=\w)", "", label_key(label))
    return _MEANINGS.get(key, key)


def respelled(labels: Sequence[str], known: Iterable[str]) -> list[str]:
    """Each label as the `known` one of its class, or else of its meaning, if there is one."""
    by_key = {label_key(label): label for label in known}
    by_meaning = {meaning(label): label for label in by_key.values()}
    new = {n: by_key.get(label_key(n)) or by_meaning.get(meaning(n), n) for n in set(labels)}
    return [new[label] for label in labels]
