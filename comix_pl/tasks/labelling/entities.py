"""Find a tagger's entities in raw text, with where they stand and how sure they are."""

from collections.abc import Sequence
from typing import TypedDict

from comix_pl.metrics.entities import entities, marks_ends, marks_entities
from comix_pl.tasks.labelling.tagging import Sentence, Tagger, tokens_of
from comix_pl.tasks.task import Outcome


class Entity(TypedDict):
    """`text` is `input[start:end]`. `confidence` is the least of its words' probabilities."""

    text: str
    label: str
    start: int
    end: int
    confidence: float


def find_entities(
    tagger: Tagger, texts: Sequence[Sentence], batch_size: int, tagged: Sequence[Outcome] = ()
) -> list[list[Entity]]:
    """Where tags mark no entities and there is no O, as with languages, each word is one.

    `tagged` are the texts' outcomes, if they have been tagged already.
    """
    cut = list(map(tagger.cut, texts))
    tokens = [tuple(text[start:end] for start, end in spans) for text, spans in cut]
    outcomes = {}
    for text, sentence, outcome in zip(texts, tokens, tagged, strict=False):
        if outcome.by_token or sentence == tuple(tokens_of(text)):
            outcomes[sentence] = outcome.by_token or outcome
    fresh = [sentence for sentence in dict.fromkeys(tokens) if sentence not in outcomes]
    outcomes |= zip(fresh, tagger.explain(map(list, fresh), batch_size=batch_size), strict=True)
    labels, found = tagger.labels, []
    joins_words = marks_entities(labels) or (tagger.name == Tagger.name and "O" in labels)
    for (text, spans), outcome in zip(cut, map(outcomes.__getitem__, tokens), strict=True):
        tags, rows = outcome.prediction, outcome.probabilities
        assert rows is not None
        chances = [float(row[labels.index(tag)]) for row, tag in zip(rows, tags, strict=True)]
        words = ((0, n, n, tag) for n, tag in enumerate(tags))
        own: list[Entity] = []
        for _, first, last, label in entities([tags], marks_ends(labels)) if joins_words else words:
            start, end, chance = spans[first][0], spans[last][1], min(chances[first : last + 1])
            own.append(
                Entity(
                    text=text[start:end],
                    label=label,
                    start=start,
                    end=end,
                    confidence=round(chance, 4),
                )
            )
        found.append(own)
    return found
