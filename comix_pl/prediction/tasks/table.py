"""`TASKS`: an entry for each task, with all that the library asks about it without a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from comix_pl.examples import Example, Inference, Labelled, Question, Tokens, Translation
from comix_pl.formats.examples import AnyForm
from comix_pl.formats.examples.bitext import SUMMARIES, translations
from comix_pl.formats.examples.classes import INFERENCES, LABELLED
from comix_pl.formats.examples.label_sets import ANY_LABELS
from comix_pl.formats.examples.questions import QUESTIONS
from comix_pl.formats.examples.tokens import LANGUAGE_TAGS, SENTENCES, sentences_with
from comix_pl.metrics import score
from comix_pl.metrics.answers import answer_scores
from comix_pl.metrics.entities import tag_scores
from comix_pl.metrics.generation import scorers
from comix_pl.metrics.labels import label_scores
from comix_pl.metrics.meaning import UNITS
from comix_pl.text.literals import literals
from comix_pl.text.pairs import Pair
from comix_pl.text.preparation import (
    HIDE,
    HIDE_BUT_HANDLES,
    ROMANIZE,
    TEXT_PREPARATION,
    encoder_steps,
)

if TYPE_CHECKING:
    from comix_pl.prediction.tasks.task import AnyTask

DEFAULT_TASK = "translation"


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """What is known of a task before any model is opened.

    Attributes:
        implementation: Its `Task` class, as "module:name". It is imported on first use.
        model: The sort of backbone that it needs. Settings can be chosen by it.
        example: The class of its examples.
        form: How its examples stand in files, for a language pair.
        group_by: Examples that share one of these fields belong in the same part of a split.
        scores: Gives the names of the scores that these examples get. For no examples, it gives
            all that the task may have.
        main_scores: What models are chosen and compared by; the first one present counts.
        pipeline: Its name in `transformers`, for the model card.
        request: The template of its `instruction`. `{source}` and `{target}` are English and the
            mixed language, in the order in which the pair is translated.
        kinds: The kinds of catalogue sets that it reads, if not just the kind of its own name.
            The first is its folder in the sample.
        settings_of: The task whose settings it shares, under any of its own.
        is_parallel: Whether its examples pair English with mixed text, so that parallel text can
            be made into more of them.
    """

    implementation: str
    model: Literal["generation", "encoder"]
    example: type[Example]
    form: Callable[[Pair], AnyForm]
    group_by: tuple[str, ...]
    scores: Callable[[Sequence[Any]], Sequence[str]]
    main_scores: tuple[str, ...]
    pipeline: str
    request: str = "Label this {target} text."
    kinds: tuple[str, ...] = ()
    settings_of: str | None = None
    is_parallel: bool = False

    @property
    def task_class(self) -> type[AnyTask]:
        return resolve_name(self.implementation)

    @property
    def writes(self) -> bool:
        return self.model == "generation"

    def instruction(self, pair: Pair) -> str:
        """What a decoder-only model is told to do."""
        english = pair.embedded_name.title()
        mixed = pair.mixed_name.title()
        if pair.writes_english:
            return self.request.format(source=mixed, target=english)
        return self.request.format(source=english, target=mixed)

    @property
    def has_labels(self) -> bool:
        """Whether it is a classifier's task or a tagger's."""
        return self.example in (Labelled, Inference, Tokens)

    def preparation(self, pair: Pair) -> tuple[str, ...]:
        """What is done to text before a new transformer reads it."""
        if self.example is Tokens:  # a tagger has to tell a person's handle from a party's
            return *encoder_steps(pair.romanizer), HIDE_BUT_HANDLES
        if self.has_labels:
            return self.linear_preparation(pair)
        if not self.writes:
            return encoder_steps(pair.romanizer)
        if pair.writes_english and pair.romanizer:
            return *TEXT_PREPARATION, ROMANIZE + pair.romanizer
        return TEXT_PREPARATION

    @staticmethod
    def linear_preparation(pair: Pair) -> tuple[str, ...]:
        """What is done to text for the linear model, whose hashes would give identifiers away."""
        return *encoder_steps(pair.romanizer), HIDE

    @property
    def most_validated(self) -> int:
        """The most examples to validate on, of those that are set aside. Generating is slow."""
        return 200 if self.writes else 1000


# The scores' names are mostly read off the result of scoring a dummy example.


def _translation_score_names(examples: Sequence[Translation]) -> list[str]:
    names = [*scorers(), "phosim"]
    if not examples:
        return [*names, *UNITS]
    # Weights are not chosen by the other scores of meaning, which an echo would win.
    if any(literals(example.source) for example in examples):
        names.append("copied")
    return names


def _label_score_names(_: object) -> list[str]:
    return list(label_scores([""], [""]))


def _tag_score_names(examples: Sequence[Tokens]) -> list[str]:
    tags = [list(example.tags) for example in examples]
    if not tags:
        tags = [["B-X", "O"]]  # with an entity, so that the scores of entities are named too
    return list(tag_scores(tags, tags))


TASKS = {
    "translation": TaskSpec(
        implementation="comix_pl.prediction.tasks.translation:Translator",
        model="generation",
        example=Translation,
        form=translations,
        group_by=("source", "target"),
        scores=_translation_score_names,
        main_scores=("bleu",),
        pipeline="translation",
        request="Translate from {source} into {target}.",
        is_parallel=True,
    ),
    "summarization": TaskSpec(
        implementation="comix_pl.prediction.tasks.summarization:Summarizer",
        model="generation",
        example=Translation,
        form=lambda _: SUMMARIES,
        group_by=("source", "target"),
        scores=lambda _: list(score([""], [""])),
        main_scores=("rougeL",),
        pipeline="summarization",
        request="Summarize this dialogue in {target}.",
    ),
    "sentiment": TaskSpec(
        implementation="comix_pl.prediction.tasks.classification:Sentiment",
        model="encoder",
        example=Labelled,
        form=lambda _: LABELLED,
        group_by=("text",),
        scores=_label_score_names,
        main_scores=("f1_weighted",),
        pipeline="text-classification",
        kinds=("sentiment", "classification"),
    ),
    "ner": TaskSpec(
        implementation="comix_pl.prediction.tasks.tagging:Tagger",
        model="encoder",
        example=Tokens,
        form=lambda _: SENTENCES,
        group_by=("text",),
        scores=_tag_score_names,
        main_scores=("f1_entity", "f1_weighted"),
        pipeline="token-classification",
        kinds=("ner", "languages", "pos"),
    ),
    "nli": TaskSpec(
        implementation="comix_pl.prediction.tasks.classification:NLI",
        model="encoder",
        example=Inference,
        form=lambda _: INFERENCES,
        group_by=("premise",),
        scores=_label_score_names,
        main_scores=("accuracy",),
        pipeline="text-classification",
    ),
    "qa": TaskSpec(
        implementation="comix_pl.prediction.tasks.answering:Answerer",
        model="encoder",
        example=Question,
        form=lambda _: QUESTIONS,
        group_by=("context",),
        scores=lambda _: list(answer_scores([""], [[]])),
        main_scores=("f1",),
        pipeline="question-answering",
    ),
}
TASKS["classification"] = replace(
    TASKS["sentiment"],
    implementation="comix_pl.prediction.tasks.classification:TextClassifier",
    form=lambda _: ANY_LABELS,
    settings_of="sentiment",
)
TASKS["pos"] = replace(
    TASKS["ner"],
    implementation="comix_pl.prediction.tasks.tagging:PartsOfSpeech",
    form=lambda _: sentences_with("upos pos pos_tags pos_tag"),
    main_scores=("accuracy",),
    kinds=("pos",),
    settings_of="ner",
)
TASKS["lid"] = replace(
    TASKS["ner"],
    implementation="comix_pl.prediction.tasks.tagging:WordLanguages",
    form=lambda _: LANGUAGE_TAGS,
    main_scores=("f1_weighted",),
    kinds=("languages",),
    settings_of="ner",
)
