"""Signs that a data set is not what its user takes it for."""

import logging
from collections.abc import Sequence
from typing import Any

from comix_pl.examples import Question, Tokens, texts_of

log = logging.getLogger(__name__)

_ENOUGH_TO_VARY = 5


def labels_of(example: Any) -> list[str]:
    if isinstance(example, Tokens):
        return list(example.tags)
    if isinstance(example, Question):
        return ["answerable" if example.answers else "unanswerable"]
    return [example.label] if hasattr(example, "label") else []


def is_garbled(text: str) -> bool:
    """Whether UTF-8 was once read as another encoding, or letters were replaced on saving."""
    if text.isascii():
        return "??? ???" in text
    from ftfy import fix_encoding

    return "\ufffd" in text or "??? ???" in text or fix_encoding(text) != text


def garbled(examples: Sequence[Any]) -> list[int]:
    """The numbers, from 1, of the examples that have garbled text."""
    return [n for n, example in enumerate(examples, 1) if any(map(is_garbled, texts_of(example)))]


def warn_of_faults(examples: Sequence[Any], name: str) -> None:
    if numbers := garbled(examples):
        message = "%s: %d of %d examples look garbled by a wrong encoding, and are read as they are"
        log.warning(message, name, len(numbers), len(examples))
    warn_of_placeholders(examples, name)


def warn_of_placeholders(examples: Sequence[Any], name: str) -> None:
    """A benchmark that keeps its test labels secret ships one label for every row."""
    gold = {value for example in examples for value in _gold(example)}
    if len(gold) == 1 and len(examples) >= _ENOUGH_TO_VARY:
        message = "%s: every example has %r. If that is a placeholder, scores on it mean nothing"
        log.warning(message, name, gold.pop()[:40])


def _gold(example: Any) -> list[str]:
    if isinstance(example, Question):
        return [answer.text for answer in example.answers] or ["no answer"]
    return labels_of(example) or [example.target]
