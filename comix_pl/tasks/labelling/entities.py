"""Find a tagger's entities in raw text, with where they stand and how sure they are."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TypedDict

from comix_pl.metrics.entities import entities, marks_ends, marks_entities
from comix_pl.tasks.labelling.tagging import Sentence, Tagger, tokens_of
from comix_pl.tasks.task import Outcome
from comix_pl.text.punctuation import Punctuation, Span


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

    `tagged` are the texts' outcomes when cut at spaces, which serve where that is the same cut.
    """
    punctuation = tagger.blend.punctuation if tagger.blend else Punctuation()
    cut = [_cut(text, punctuation) for text in texts]
    tokens = [tuple(text[start:end] for start, end in spans) for text, spans in cut]
    outcomes = {tuple(tokens_of(text)): own for text, own in zip(texts, tagged, strict=False)}
    fresh = [own for own in dict.fromkeys(tokens) if own not in outcomes]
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


def _cut(text: Sentence, punctuation: Punctuation) -> tuple[str, list[Span]]:
    """Tokens stay as they are given, and their text has a space between each two."""
    if isinstance(text, str):
        return text, punctuation.spans(text)
    starts = accumulate((len(token) + 1 for token in text), initial=0)
    return " ".join(text), [(n, n + len(token)) for n, token in zip(starts, text, strict=False)]
