"""Scores for tagging, with one tag per word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.labels import Matches, label_scores

# What each prefix means: a first word, a middle one, a last one, or an entity of one word.
_ROLES = {"B-": "B", "I-": "I", "M-": "I", "E-": "E", "L-": "E", "S-": "S", "U-": "S"}
_PREFIXES = tuple(_ROLES)


def tag_scores(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]
) -> dict[str, Score]:
    """Scores over entities if the tags mark any (B-PER, I-PER), and otherwise over words."""
    _check_sentences(predicted, gold)
    predicted_tags, gold_tags = list(chain(*predicted)), list(chain(*gold))
    words = {
        name: Score(score, f"{score.signature}|over:words")
        for name, score in label_scores(predicted_tags, gold_tags).items()
    }
    if not marks_entities({*predicted_tags, *gold_tags}):
        return words
    strict = marks_ends(gold_tags)
    matches = entity_matches(predicted, gold, strict)
    method = f"mean:micro|mode:{'strict' if strict else 'conlleval'}|over:entities"
    return {
        "f1_entity": Score(matches.f1, f"f1|{method}"),
        "precision": Score(matches.precision, f"precision|{method}"),
        "recall": Score(matches.recall, f"recall|{method}"),
        "f1_weighted": words["f1_weighted"],
        "accuracy": words["accuracy"],
    }


def marks_entities(tags: Iterable[str]) -> bool:
    return any(tag.startswith(_PREFIXES) for tag in tags)


def marks_ends(tags: Iterable[str]) -> bool:
    """Whether the scheme is BILOU or IOBES, in which an entity counts only if it is closed."""
    roles = set(map(_role, set(tags)))
    return "S" in roles or {"B", "E"} <= roles


def entity_matches(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]], strict: bool
) -> Matches:
    return Matches.between(entities(predicted, strict), entities(gold, strict))


def _check_sentences(predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> None:
    check_aligned(predictions=predicted, sentences=gold)
    for number, (found, wanted) in enumerate(zip(predicted, gold, strict=True), 1):
        if isinstance(found, str) or isinstance(wanted, str):
            raise ComixError("pass a list of tags for each sentence, not one string")
        if len(found) != len(wanted):
            raise ComixError(f"sentence {number}: {len(found)} tags for {len(wanted)} words")


def entities(
    sentences: Sequence[Sequence[str]], strict: bool
) -> Iterator[tuple[int, int, int, str]]:
    """Each one's sentence, first word, last word and type. Unless `strict`, any tag starts one."""
    for number, tags in enumerate(sentences):
        first = 0
        for position, (tag, following) in enumerate(zip(tags, [*tags[1:], "O"], strict=False)):
            if not _continues(tag, following):
                is_closed = (_role(tags[first]), _role(tag)) in (("B", "E"), ("S", "S"))
                if tag != "O" and (is_closed or not strict):
                    yield number, first, position, _type(tag)
                first = position + 1


def _continues(tag: str, following: str) -> bool:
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
