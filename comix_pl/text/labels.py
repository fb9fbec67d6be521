"""What a class label means, however a data set spells it."""

import re

_SYNONYMS = {
    "positive": "pos positivo positiva",
    "negative": "neg negativo negativa",
    "neutral": "neu neutro neutra",
    "entailment": "entail entails entailed",
    "contradiction": "contradictory contradict contradicts",
    "notentailment": "nonentailment notentailed",
}
_MEANINGS = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
NOT_ENTAILMENT = "notentailment"


def meaning(label: str) -> str:
    """One key for "Contradiction" and "contradictory", or "not entailment" and "NOT_ENTAILED"."""
    key = re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", label.casefold())
    return _MEANINGS.get(key, key)
