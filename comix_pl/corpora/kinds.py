"""The tasks as kinds of data: how each is read, and what its parts must not share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from comix_pl.formats.examples import Form
from comix_pl.formats.examples.bitext import SUMMARIES, translations
from comix_pl.formats.examples.classes import INFERENCES, LABELLED
from comix_pl.formats.examples.questions import QUESTIONS
from comix_pl.formats.examples.tokens import SENTENCES
from comix_pl.text.pairs import Pair


@dataclass(frozen=True)
class Kind:
    """
    Attributes:
        model: generation or encoder, the two sorts of backbone. Settings can be chosen by it.
        group_by: Examples that share one of these fields belong in one part.
        main_scores: What models are chosen and compared by; the first one present counts.
    """

    model: str
    form: Callable[[Pair], Form[Any]]
    group_by: tuple[str, ...]
    main_scores: tuple[str, ...]

    @property
    def most_validated(self) -> int:
        """How many of the examples that are set aside to validate on. Generating is slow."""
        return 200 if self.model == "generation" else 1000


KINDS = {
    "translation": Kind("generation", translations, ("source", "target"), ("bleu",)),
    "summarization": Kind("generation", lambda _: SUMMARIES, ("source", "target"), ("rougeL",)),
    "sentiment": Kind("encoder", lambda _: LABELLED, ("text",), ("f1_weighted",)),
    "ner": Kind("encoder", lambda _: SENTENCES, ("text",), ("f1_entity", "f1_weighted")),
    "nli": Kind("encoder", lambda _: INFERENCES, ("premise",), ("accuracy",)),
    "qa": Kind("encoder", lambda _: QUESTIONS, ("context",), ("f1",)),
}
