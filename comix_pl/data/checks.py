"""Signs that a data set is not what its user takes it for."""

import logging
from collections import Counter
from collections.abc import Sequence

from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled, Question, Tokens, classes_of, texts_of
from comix_pl.logs import ONCE
from comix_pl.text.labels import respelled
from comix_pl.text.preparation import mend_encoding

log = logging.getLogger(__name__)

_ENOUGH_TO_VARY = 5  # fewer examples may well share one label by chance
_MANY_LABELS = 100
_MANY_LONE_LABELS = 20
_QUOTED_LABELS = 10  # the most that a message lists
_QUOTED_CHARACTERS = 40  # of a label in a message


def labels_of(example: Example) -> list[str]:
    """An example's tags or classes; for a question, whether it can be answered."""
    if isinstance(example, Tokens):
        return list(example.tags)
    if isinstance(example, Question):
        return ["answerable" if example.answers else "unanswerable"]
    return list(classes_of(example)) if isinstance(example, Labelled | Inference) else []


def check_labels(examples: Sequence[Example], name: str, known: Sequence[str] = ()) -> None:
    """Refuse to train on one class, or on labels that are really ids or texts.

    Args:
        examples: The examples that the model is to learn from.
        name: The set's name, for messages.
        known: The labels that the model has already.
    """
    labels = [label for example in examples for label in labels_of(example)]
    distinct = set(labels)
    if len(distinct) == 1 and not known and hasattr(examples[0], "label"):
        raise ComixError(f"{name}: every training example has the label {labels[0]!r}")
    if len(distinct - set(known)) > max(_MANY_LABELS, len(labels) / 2):
        raise ComixError(
            f"{name}: there are {len(distinct):,} labels for {len(labels):,} examples, such as "
            f"{labels[0][:_QUOTED_CHARACTERS]!r}, and a label needs several to be learned. "
            "If that is the wrong column, give --columns"
        )
    lone = [label for label, count in Counter(labels).items() if count == 1 and label not in known]
    if len(lone) > max(_MANY_LONE_LABELS, len(distinct) / 2):
        message = "%s: %d labels, such as %r, have one row each. Are some rows' columns shifted?"
        log.warning(message, name, len(lone), lone[0][:_QUOTED_CHARACTERS], extra=ONCE)


def check_known_labels(examples: Sequence[Example], known: Sequence[str], name: str) -> None:
    """Warn of labels that a model cannot give, since it will always get those wrong.

    If it knows none of them, the examples are of another set, and are refused.

    Args:
        examples: The examples that the model is to be scored on.
        known: The model's labels. With none, nothing is checked.
        name: The set's name, for messages.
    """
    if not known:
        return
    labels = respelled([label for example in examples for label in labels_of(example)], known)
    unknown = Counter(label for label in labels if label not in known)
    if not unknown:
        return
    unknown_names = ", ".join(list(unknown)[:_QUOTED_LABELS])
    known_names = ", ".join(list(known)[:_QUOTED_LABELS])
    if unknown.total() == len(labels):
        raise ComixError(
            f"{name}: the model knows none of these labels ({unknown_names}); "
            f"it gives {known_names}"
        )
    message = "%s: %d of %d labels are unknown to the model (%s), and count as its mistakes"
    log.warning(message, name, unknown.total(), len(labels), unknown_names)


def is_garbled(text: str) -> bool:
    """Whether UTF-8 was once read as another encoding, or letters were replaced on saving."""
    return "\ufffd" in text or "??? ???" in text or mend_encoding(text) != text


def garbled(examples: Sequence[Example]) -> list[int]:
    """The numbers, from 1, of the examples that have garbled text."""
    return [
        number
        for number, example in enumerate(examples, 1)
        if any(map(is_garbled, texts_of(example)))
    ]


def warn_of_faults(examples: Sequence[Example], name: str) -> None:
    """Warn of garbled text and of placeholder labels in the set called `name`."""
    if numbers := garbled(examples):
        message = (
            "%s: %d of %d examples look garbled by a wrong encoding; a new model mends what it can"
        )
        log.warning(message, name, len(numbers), len(examples))
    warn_of_placeholders(examples, name)


def warn_of_placeholders(examples: Sequence[Example], name: str) -> None:
    if gold := placeholder(examples):
        message = "%s: every example has %r. If that is a placeholder, scores on it mean nothing"
        log.warning(message, name, gold)


def placeholder(examples: Sequence[Example]) -> str | None:
    """The start of the one label, answer or target that all the examples share, if there is one.

    A benchmark that keeps its test labels secret ships one label for every row.
    """
    gold = {value for example in examples for value in _gold(example)}
    if len(gold) == 1 and len(examples) >= _ENOUGH_TO_VARY:
        return gold.pop()[:_QUOTED_CHARACTERS]
    return None


def _gold(example: Example) -> list[str]:
    """What a model should give for an example: its answers, its labels or its target text."""
    if isinstance(example, Question):
        return [answer.text for answer in example.answers] or ["no answer"]
    return labels_of(example) or [texts_of(example)[-1]]
