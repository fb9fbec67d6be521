"""Scores for tagging, with one tag per word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.labels import Matches, label_scores

# Each prefix's role: to Begin an entity, be Inside it, End it, or be its Single word.
_ROLES = {"B-": "B", "I-": "I", "M-": "I", "E-": "E", "L-": "E", "S-": "S", "U-": "S"}
_PREFIXES = tuple(_ROLES)


def tag_scores(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]
) -> dict[str, Score]:
    """Score a tagger: over entities if the tags mark any (B-PER, I-PER), and otherwise over words.

    Args:
        predicted: For each sentence, a tag for each word.
        gold: The right tags, likewise.

    Returns:
        With entities, their `f1_entity`, `precision` and `recall`, and the words' `f1_weighted` and
        `accuracy`. Without, the words' `label_scores`.
    """
    _check_sentences(predicted, gold)
    predicted_tags = list(chain(*predicted))
    gold_tags = list(chain(*gold))
    word_scores = {
        name: Score(score, f"{score.signature}|over:words")
        for name, score in label_scores(predicted_tags, gold_tags).items()
    }
    if not marks_entities({*predicted_tags, *gold_tags}):
        return word_scores
    strict = marks_ends(gold_tags)
    matches = entity_matches(predicted, gold, strict)
    method = f"mean:micro|mode:{'strict' if strict else 'conlleval'}|over:entities"
    return {
        "f1_entity": Score(matches.f1, f"f1|{method}"),
        "precision": Score(matches.precision, f"precision|{method}"),
        "recall": Score(matches.recall, f"recall|{method}"),
        "f1_weighted": word_scores["f1_weighted"],
        "accuracy": word_scores["accuracy"],
    }


def marks_entities(tags: Iterable[str]) -> bool:
    """Whether any tag has a prefix such as `B-`."""
    return any(tag.startswith(_PREFIXES) for tag in tags)


def marks_ends(tags: Iterable[str]) -> bool:
    """Whether the scheme is BILOU or IOBES, in which an entity counts only if it is closed."""
    roles = set(map(_role, set(tags)))
    return "S" in roles or {"B", "E"} <= roles


def entity_matches(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]], strict: bool
) -> Matches:
    """Count the entities whose type and both ends are right. `strict` is as for `entities`."""
    return Matches.between(entities(predicted, strict), entities(gold, strict))


def _check_sentences(predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> None:
    check_aligned(predictions=predicted, sentences=gold)
    for number, (tags, gold_tags) in enumerate(zip(predicted, gold, strict=True), 1):
        if isinstance(tags, str) or isinstance(gold_tags, str):
            raise ComixError("pass a list of tags for each sentence, not one string")
        if len(tags) != len(gold_tags):
            raise ComixError(f"sentence {number}: {len(tags)} tags for {len(gold_tags)} words")


def entities(
    sentences: Sequence[Sequence[str]], strict: bool
) -> Iterator[tuple[int, int, int, str]]:
    """Read the entities that tags mark.

    Args:
        sentences: For each sentence, a tag for each word.
        strict: Whether an entity needs both its opening and its closing tag. If not, any tag but
            `O` can start an entity.

    Yields:
        The indices of an entity's sentence, first word and last word, and its type.
    """
    for number, tags in enumerate(sentences):
        first = 0
        for position, (tag, following) in enumerate(zip(tags, [*tags[1:], "O"], strict=False)):
            if not _continues(tag, following):
                is_closed = (_role(tags[first]), _role(tag)) in (("B", "E"), ("S", "S"))
                if tag != "O" and (is_closed or not strict):
                    yield number, first, position, _type(tag)
                first = position + 1


def _continues(tag: str, following: str) -> bool:
    """Whether two neighbouring tags belong to the same entity."""
    return (
        "O" not in (tag, following)
        and _role(tag) not in ("E", "S")
        and _role(following) not in ("B", "S")
        and _type(tag) == _type(following)
    )


def _role(tag: str) -> str | None:
    return _ROLES.get(tag[:2])


def _type(tag: str) -> str:
    return tag[2:] if tag.startswith(_PREFIXES) else tag
