"""The tasks as kinds of data: how each is read, and what its parts must not share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from comix_pl.corpora.bitext import read_bitext, text_of
from comix_pl.corpora.classes import read_inferences, read_labelled
from comix_pl.corpora.dialogues import read_dialogues
from comix_pl.corpora.questions import read_questions
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tokens import read_tokens
from comix_pl.examples import Translation
from comix_pl.text.pairs import Pair

Reader = Callable[[Source, Pair, Reading], Sequence[Any]]


@dataclass(frozen=True)
class Kind:
    """
    Attributes:
        model: generation or encoder, the two sorts of backbone. Settings can be chosen by it.
        group_by: Examples that share one of these fields belong in one part.
        main_scores: What models are chosen and compared by; the first one present counts.
    """

    model: str
    read: Reader
    group_by: tuple[str, ...]
    main_scores: tuple[str, ...]

    @property
    def most_carved(self) -> int:
        """The most examples to set aside for a missing part. Generating is slow."""
        return 200 if self.model == "generation" else 1000


def _read_translations(source: Source, pair: Pair, reading: Reading) -> list[Translation]:
    rows = read_bitext(source, pair, True, reading)
    return [Translation(text_of(english), text_of(mixed)) for english, mixed in rows]


def _for_any_pair(read: Callable[[Source, Reading], Sequence[Any]]) -> Reader:
    return lambda source, _, reading: read(source, reading)


KINDS = {
    "translation": Kind("generation", _read_translations, ("source", "target"), ("bleu",)),
    "summarization": Kind(
        "generation", _for_any_pair(read_dialogues), ("source", "target"), ("rougeL",)
    ),
    "sentiment": Kind("encoder", _for_any_pair(read_labelled), ("text",), ("f1_weighted",)),
    "ner": Kind("encoder", _for_any_pair(read_tokens), ("text",), ("f1_entity", "f1_weighted")),
    "nli": Kind("encoder", _for_any_pair(read_inferences), ("premise",), ("accuracy",)),
    "qa": Kind("encoder", _for_any_pair(read_questions), ("context",), ("f1",)),
}
