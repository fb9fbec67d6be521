"""Scores for tagging, with one tag per word."""

from collections.abc import Iterator, Sequence
from itertools import chain

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.labels import label_scores
from comix_pl.metrics.matches import Matches

_PREFIXES = ("B-", "I-", "E-", "S-")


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
    if not any(tag.startswith(_PREFIXES) for tag in {*predicted_tags, *gold_tags}):
        return words
    entities = entity_matches(predicted, gold)
    method = "mean:micro|mode:conlleval|over:entities"
    return {
        "f1_entity": Score(entities.f1, f"f1|{method}"),
        "precision": Score(entities.precision, f"precision|{method}"),
        "recall": Score(entities.recall, f"recall|{method}"),
        "f1_weighted": words["f1_weighted"],
        "accuracy": words["accuracy"],
    }


def entity_matches(predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> Matches:
    return Matches.between(_entities(predicted), _entities(gold))


def _check_sentences(predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> None:
    check_aligned(predictions=predicted, sentences=gold)
    for number, (found, wanted) in enumerate(zip(predicted, gold, strict=True), 1):
        if isinstance(found, str) or isinstance(wanted, str):
            raise ComixError("pass a list of tags for each sentence, not one string")
        if len(found) != len(wanted):
            raise ComixError(f"sentence {number}: {len(found)} tags for {len(wanted)} words")


def _entities(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, int, str]]:
    """Each entity's sentence, first word, last word and type. A stray I- tag starts one."""
    for number, tags in enumerate(sentences):
        first = 0
        for position, (tag, following) in enumerate(zip(tags, [*tags[1:], "O"], strict=False)):
            if not _continues(tag, following):
                if tag != "O":
                    yield number, first, position, _type(tag)
                first = position + 1


def _continues(tag: str, following: str) -> bool:
    return (
        "O" not in (tag, following)
        and not tag.startswith(("E-", "S-"))
        and not following.startswith(("B-", "S-"))
        and _type(tag) == _type(following)
    )


def _type(tag: str) -> str:
    return tag[2:] if tag.startswith(_PREFIXES) else tag
