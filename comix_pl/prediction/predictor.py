"""A fine-tuned model, as `comix_pl.load` and `comix_pl.train` return it."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

import numpy

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, Tokens
from comix_pl.formats.examples.terms import GlossaryLike, read_glossary
from comix_pl.formats.inputs import as_inputs
from comix_pl.formats.reading import ReadingArguments, check_names
from comix_pl.hub import find_model
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tasks.classification import Classifier
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.tagging import Entity, Sentence, Tagger, find_entities
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.prediction.tasks.translation import Translator
from comix_pl.runs import Run
from comix_pl.types import Data, JsonObject, Name

if TYPE_CHECKING:
    from torch import Tensor

    from comix_pl.reports.evaluation import Evaluator

log = logging.getLogger(__name__)

# A text; its tokens, for a tagger; or a pair of texts.
Input = str | Sequence[str] | None
Threshold = float | Literal["auto"] | None

_DECIMALS = 4  # of a confidence
# What each flag says of the translations that have it.
FLAGS = {
    "lost": "lack a negation, a name, a number or the like",
    "placed": "have a negation, a name, a number or the like in a guessed place",
    "added": "have a negation or a name that their source lacks",
    "untranslated": "have a sentence that the model left as it was",
}


class Predictor:
    """A fine-tuned model that predicts, for any task.

    `comix_pl.train` returns one, and `comix_pl.load` opens one from a folder or the Hub.

    Args:
        folder: A model's folder, its export, or a name on the Hub.
        device: Where a transformer runs, such as "cpu" or "cuda". An export runs only on the CPU.
        ensemble: Further models for the same task, whose logits are averaged with the first's.

    Attributes:
        folder: Where the model is.
        run: Its record, with its `scores` from training.

    Example:
        >>> import comix_pl
        >>> model = comix_pl.train(task="sentiment", chain="linear")
        >>> model.labels
        ('negative', 'neutral', 'positive')
        >>> model.predict(["khana bahut accha tha", "service bahut kharab thi"])
        ['positive', 'negative']
        >>> model.predict_proba(["khana bahut accha tha"]).shape
        (1, 3)
    """

    def __init__(
        self, folder: Name, device: str | None = None, ensemble: Sequence[Name] = ()
    ) -> None:
        self._members = [find_model(name) for name in (folder, *ensemble)]
        self.folder = self._members[0]
        self.run = Run.load(self.folder)
        self._task = load_task(self._members, device)

    def __repr__(self) -> str:
        return f"Predictor({str(self.folder)!r}, task={self.task!r})"

    @property
    def task(self) -> str:
        """The name of the task, such as "sentiment" or "translation"."""
        return self._task.name

    @property
    def direction(self) -> str:
        """Which way a translation model translates: "to-mixed" or "to-english"."""
        return self.run.direction

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of an input's parts, such as ("text",) or ("question", "context")."""
        return self._task.fields

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes or tags that the model gives, if it gives any."""
        return getattr(self._task, "labels", ())

    def predict(
        self,
        texts: Iterable[Input],
        *,
        threshold: Threshold = None,
        glossary: GlossaryLike | None = None,
        beams: int | None = None,
        batch_size: int = 32,
    ) -> list[Any]:
        """Predict an output for each input.

        Args:
            texts: Any iterable of texts, such as a DataFrame's column. For `nli` and `qa`, an
                input is a pair of texts, and for a tagger it may be a list of tokens. None and
                NaN count as blank.
            threshold: For a classifier, the confidence below which it gives None. For a
                multi-label one, the probability from which a label is given, in place of 0.5.
                With "auto", a classifier gives None for a text that is off topic.
            glossary: For a translator, terms that stay as they are or have a fixed rendering: a
                file, or a dict from each term to its rendering or to None.
            beams: For a model that writes text, the width of the search. By default, the model's.
            batch_size: The most inputs that a transformer reads at once.

        Returns:
            An output for each input, in order: a string, a tagger's list with a tag for each
            word, or a multi-label classifier's list of labels. A blank input's output is empty.
        """
        answers = self.answers(
            texts, threshold=threshold, glossary=glossary, beams=beams, batch_size=batch_size
        )
        return [answer["prediction"] for answer in answers]

    def predict_proba(self, texts: Iterable[Input], *, batch_size: int = 32) -> Any:
        """Give a classifier's or a tagger's calibrated probabilities, in the order of `labels`.

        Args:
            texts: The inputs, as for `predict`.
            batch_size: The most inputs that a transformer reads at once.

        Returns:
            A classifier's array [texts, labels], in which a blank text has NaN; or for a tagger,
            a list with an array [words, labels] for each text.
        """
        self._require("probabilities", Labelled, Inference, Tokens)
        outcomes = self._task.explain(texts, batch_size=batch_size)
        rows = [outcome.probabilities for outcome in outcomes]
        if self._is_tagger:
            return rows
        return numpy.array(rows).reshape(-1, len(self.labels))

    def entities(
        self, texts: Iterable[Input], *, threshold: float | None = None, batch_size: int = 32
    ) -> list[list[Entity]]:
        """Find a tagger's entities. For `pos` and `lid`, each word is an entity.

        Args:
            texts: Raw texts, which are cut into tokens as the training data was; or lists of
                tokens, whose offsets count a space between each two.
            threshold: The confidence below which an entity is left out.
            batch_size: The most inputs that a transformer reads at once.

        Returns:
            For each text, its entities in order. Each is a dict with its `text`, its `label`, the
            character offsets `start` and `end`, and the `confidence` of its least certain word.
        """
        self._require("entities", Tokens)
        _check_threshold(threshold)
        inputs = as_inputs(texts, self.fields, takes_tokens=True)
        return self._confident_entities(inputs, threshold, batch_size)

    def answers(
        self,
        texts: Iterable[Input],
        *,
        top: int | None = None,
        threshold: Threshold = None,
        with_entities: bool = False,
        glossary: GlossaryLike | None = None,
        beams: int | None = None,
        batch_size: int = 32,
    ) -> list[JsonObject]:
        """Predict, and give all that `comix predict --json` says of each prediction.

        Args:
            texts: The inputs, as for `predict`.
            top: For a classifier, how many of the likeliest labels to list.
            threshold: As for `predict`; or for a tagger `with_entities`, as for `entities`.
            with_entities: For a tagger, list the entities too. Other models ignore it.
            glossary: As for `predict`.
            beams: For a model that writes text, the width of the search. By default, the model's.
            batch_size: The most inputs that a transformer reads at once.

        Returns:
            A dict for each input, with its `prediction`. Where they apply, it also has
            `confidence`, `top`, `entities`, `cut` if only a part of the input was read, and a
            translation's flags `lost`, `placed`, `added` and `untranslated`.
        """
        inputs = as_inputs(texts, self.fields, self._task.takes_tokens)
        with_entities = with_entities and self._is_tagger
        off_topic_level = -math.inf
        if threshold == "auto":
            off_topic_level = self._off_topic_level()
            threshold = None
        _check_threshold(threshold)
        label_threshold = None if with_entities else threshold
        self._check_label_options(top, label_threshold)

        if glossary is None:
            outcomes = self._task.explain(inputs, beams=beams, batch_size=batch_size)
        elif isinstance(self._task, Translator):
            outcomes = self._task.explain_with(read_glossary(glossary), inputs, beams, batch_size)
        else:
            raise ComixError(f"a glossary is for translation, and this is a {self.task} model")
        answers = []
        for text, outcome in zip(inputs, outcomes, strict=True):
            if TASKS[self.task].has_labels:
                answer = self._labelled_answer(outcome, top, label_threshold)
            else:
                answer = {"prediction": outcome.prediction} | outcome.flags
            if outcome.top_logit is not None and outcome.top_logit < off_topic_level:
                answer["prediction"] = None
            if self._task.cuts(text):
                answer["cut"] = True
            answers.append(answer)
        _warn_of_flags(answers)

        if with_entities:
            entities_by_text = self._confident_entities(inputs, threshold, batch_size, outcomes)
            for answer, entities in zip(answers, entities_by_text, strict=True):
                answer["entities"] = entities
        return answers

    def as_text(self, prediction: str | list[str] | None) -> str:
        """Write a prediction as `comix predict` prints it.

        Args:
            prediction: One of the outputs of `predict`.

        Returns:
            The string itself, a list's tags or labels joined into one, or "" for None.
        """
        return self._task.as_text(prediction or "")

    def encode(self, texts: Iterable[Input]) -> dict[str, Tensor]:
        """Tokenize inputs for the folder's `transformers` model, to call that model yourself.

        An export and a model with no transformer refuse this.

        Args:
            texts: The inputs, as for `predict`.

        Returns:
            The model's keyword arguments, such as `input_ids`, as padded [texts, length] tensors.
            They include the phonetic pieces, if the model reads any.
        """
        return self._task.encode(texts)

    def evaluate(
        self,
        data: Data | None = None,
        *,
        keep_trained: bool = False,
        beams: int | None = None,
        batch_size: int = 32,
        **arguments: Unpack[ReadingArguments],
    ) -> JsonObject:
        """Score the model on examples with known outputs.

        Args:
            data: As for `train`. By default, the test part of the model's own data.
            keep_trained: Score the examples that the model was trained on too.
            beams: For a model that writes text, the width of the search. By default, the model's.
            batch_size: The most inputs that a transformer reads at once.
            **arguments: How to read a file: `columns`, `header`, `sheet` and so on.

        Returns:
            The scores by name, with all else that `comix evaluate --json` gives for a file.
        """
        check_names(arguments, ReadingArguments)
        test = self.evaluator.test_set(data, keep_trained, arguments)
        return self.evaluator.score(test, beams, batch_size)

    @property
    def evaluator(self) -> Evaluator:
        """What `evaluate` scores with. It reads data sets, so it is imported only when needed."""
        from comix_pl.reports.evaluation import Evaluator

        return Evaluator(self._task, self._members, self.run)

    @property
    def _is_tagger(self) -> bool:
        return TASKS[self.task].example is Tokens

    def _require(self, feature: str, *example_types: type) -> None:
        """Refuse a feature unless the task's examples are of one of these types."""
        if TASKS[self.task].example not in example_types:
            tasks = ", ".join(name for name, spec in TASKS.items() if spec.example in example_types)
            raise ComixError(f"this is a {self.task} model; only those for {tasks} give {feature}")

    def _off_topic_level(self) -> float:
        """The level for a threshold of "auto", or an error that says why there is none."""
        if not isinstance(self._task, Classifier):
            raise ComixError(
                f"the threshold auto is for classifiers, and this is a {self.task} model"
            )
        if self._task.multi_label:
            raise ComixError(
                "leave out the threshold auto: a multi-label model can give no label without it"
            )
        level = self._task.off_topic_level
        if level is None:
            raise ComixError(
                "the threshold auto is chosen on validation rows, in training, and this model has "
                "none. Train it again, on 20 rows or more, or give a probability"
            )
        return level

    def _check_label_options(self, top: int | None, threshold: float | None) -> None:
        """Refuse `top`, or a threshold for labels, unless the model is a classifier."""
        if threshold is not None and self._is_tagger:
            raise ComixError(
                "a tagger's threshold is for `entities`, which --json and --output give"
            )
        if top is not None or threshold is not None:
            self._require("top labels or take a threshold", Labelled, Inference)
        if top is not None and top < 1:
            raise ComixError("--top must be at least 1")

    def _labelled_answer(
        self, outcome: Outcome, top: int | None, threshold: float | None
    ) -> JsonObject:
        """A classifier's or a tagger's item of `answers`."""
        prediction = outcome.prediction
        confidence = outcome.confidence
        if threshold is not None and confidence is not None:
            if isinstance(prediction, list):
                prediction, confidence = _label_set(self._ranked_labels(outcome), threshold)
            elif confidence < threshold:
                prediction = None
        if confidence is not None:
            confidence = round(confidence, _DECIMALS)

        answer = {"prediction": prediction, "confidence": confidence}
        if top:
            answer["top"] = [
                {"label": label, "confidence": round(probability, _DECIMALS)}
                for label, probability in self._ranked_labels(outcome)[:top]
            ]
        return answer

    def _ranked_labels(self, outcome: Outcome) -> list[tuple[str, float]]:
        """A classifier's labels and their probabilities, likeliest first. A blank text has none."""
        if outcome.confidence is None or outcome.probabilities is None:
            return []
        pairs = zip(self.labels, outcome.probabilities.tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])

    def _confident_entities(
        self,
        texts: Sequence[Sentence],
        threshold: float | None,
        batch_size: int,
        tagged: Sequence[Outcome] = (),
    ) -> list[list[Entity]]:
        """The result of `find_entities`, without the entities below the threshold."""
        least = threshold or 0
        return [
            [entity for entity in entities if entity["confidence"] >= least]
            for entities in find_entities(cast(Tagger, self._task), texts, batch_size, tagged)
        ]


def _label_set(ranked: Sequence[tuple[str, float]], threshold: float) -> tuple[list[str], float]:
    """The labels that reach the threshold, and the probability that just those are right."""
    labels = sorted(label for label, probability in ranked if probability >= threshold)
    confidence = math.prod(
        probability if label in labels else 1 - probability for label, probability in ranked
    )
    return labels, confidence


def _warn_of_flags(answers: Sequence[JsonObject]) -> None:
    for flag, meaning in FLAGS.items():
        if flagged := sum(flag in answer for answer in answers):
            message = "%d of %d translations %s; --json marks them as `%s`"
            log.warning(message, flagged, len(answers), meaning, flag)


def _check_threshold(threshold: float | None) -> None:
    if threshold is not None and (isinstance(threshold, str) or not 0 <= threshold <= 1):
        raise ComixError("the threshold is a probability, from 0 to 1; or for a classifier, auto")
