"""A fine-tuned model, as `comix_pl.load` and `comix_pl.train` return it."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, Tokens
from comix_pl.formats.inputs import as_inputs
from comix_pl.formats.reading import ReadingArguments, check_names
from comix_pl.hub import find_model
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.tagging import Entity, Tagger, find_entities
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.runs import Run
from comix_pl.types import Data, JsonObject, Name

if TYPE_CHECKING:
    from torch import Tensor

    from comix_pl.reports.evaluation import Evaluator

log = logging.getLogger(__name__)

# A text; its tokens, for a tagger; or a pair of texts.
Input = str | Sequence[str] | None

_FLAGS = {
    "lost": "lack a number, a placeholder or the like",
    "placed": "have a number, a placeholder or a tag in a guessed place",
    "untranslated": "have a sentence that the model left as it was",
}


class Predictor:
    """
    Attributes:
        folder: Where the model is.
        run: Its record, with the `scores` that training found.
    """

    def __init__(
        self, folder: Name, device: str | None = None, ensemble: Sequence[Name] = ()
    ) -> None:
        self._members = [find_model(name) for name in (folder, *ensemble)]
        self.folder = self._members[0]
        self.run = Run.load(self.folder)
        self._task = load_task(self._members, device)

    @property
    def evaluator(self) -> Evaluator:
        """Scoring reads data sets, so its code is loaded only when it is needed."""
        from comix_pl.reports.evaluation import Evaluator

        return Evaluator(self._task, self._members, self.run)

    def __repr__(self) -> str:
        return f"Predictor({str(self.folder)!r}, task={self.task!r})"

    @property
    def task(self) -> str:
        return self._task.name

    @property
    def direction(self) -> str:
        """Of a translation model: to-mixed or to-english."""
        return self.run.direction

    @property
    def fields(self) -> tuple[str, ...]:
        """What an input consists of."""
        return self._task.fields

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes or tags that the model gives, if it gives any."""
        return getattr(self._task, "labels", ())

    def predict(
        self,
        texts: Iterable[Input],
        *,
        threshold: float | None = None,
        beams: int | None = None,
        batch_size: int = 32,
    ) -> list[Any]:
        """For each input, a string or a list of tags or labels. None and NaN are blank.

        A classifier gives None where its confidence is below `threshold`.
        """
        answers = self.answers(texts, threshold=threshold, beams=beams, batch_size=batch_size)
        return [answer["prediction"] for answer in answers]

    def predict_proba(self, texts: Iterable[Input], *, batch_size: int = 32) -> Any:
        """Calibrated probabilities, in the order of `labels`.

        Returns:
            A classifier's array [texts, labels], in which a blank text has NaN; or for a tagger,
            a list with an array [words, labels] for each text.
        """
        self._require("probabilities", Labelled, Inference, Tokens)
        rows = [own.probabilities for own in self._task.explain(texts, batch_size=batch_size)]
        is_tagger = TASKS[self.task].example is Tokens
        return rows if is_tagger else numpy.array(rows).reshape(-1, len(self.labels))

    def entities(
        self, texts: Iterable[Input], *, threshold: float | None = None, batch_size: int = 32
    ) -> list[list[Entity]]:
        """A tagger's entities in each raw text, which is cut as its training data was."""
        self._require("entities", Tokens)
        _check_threshold(threshold)
        return self._entities(as_inputs(texts, self.fields, True), threshold, batch_size)

    def _entities(
        self, texts: list[Any], threshold: float | None, size: int, tagged: Sequence[Outcome] = ()
    ) -> list[list[Entity]]:
        found = find_entities(cast(Tagger, self._task), texts, size, tagged)
        return [[one for one in own if one["confidence"] >= (threshold or 0)] for own in found]

    def answers(
        self,
        texts: Iterable[Input],
        *,
        top: int | None = None,
        threshold: float | None = None,
        with_entities: bool = False,
        beams: int | None = None,
        batch_size: int = 32,
    ) -> list[JsonObject]:
        """All that `comix predict --json` says of each input."""
        spec, inputs = TASKS[self.task], as_inputs(texts, self.fields, self._task.takes_tokens)
        with_entities &= spec.example is Tokens
        _check_threshold(threshold)
        if threshold is not None and spec.example is Tokens and not with_entities:
            raise ComixError(
                "a tagger's threshold is for `entities`, which --json and --output give"
            )
        if top is not None or (threshold is not None and not with_entities):
            self._require("top labels or take a threshold", Labelled, Inference)
        if top is not None and top < 1:
            raise ComixError("--top must be at least 1")
        outcomes = self._task.explain(inputs, beams=beams, batch_size=batch_size)
        answers = [
            self._answer(own, top, None if with_entities else threshold)
            if spec.has_labels
            else {"prediction": own.prediction} | own.flags
            for own in outcomes
        ]
        for text, answer in zip(inputs, answers, strict=True):
            if self._task.cuts(text):
                answer["cut"] = True
        _warn_of_flags(answers)
        if with_entities:
            found = self._entities(inputs, threshold, batch_size, outcomes)
            return [own | {"entities": one} for own, one in zip(answers, found, strict=True)]
        return answers

    def as_text(self, prediction: str | list[str] | None) -> str:
        return self._task.as_text(prediction or "")

    def _answer(self, outcome: Outcome, top: int | None, threshold: float | None) -> JsonObject:
        prediction, confidence, ranked = outcome.prediction, outcome.confidence, []
        if (
            confidence is not None
            and outcome.probabilities is not None
            and (top or threshold is not None)
        ):
            ranked = sorted(
                zip(self.labels, outcome.probabilities.tolist(), strict=True),
                key=lambda pair: -pair[1],
            )
            if threshold is not None and isinstance(prediction, list):
                prediction = sorted(label for label, chance in ranked if chance >= threshold)
                confidence = math.prod(p if label in prediction else 1 - p for label, p in ranked)
            elif threshold is not None and confidence < threshold:
                prediction = None
        likeliest = [{"label": label, "confidence": round(p, 4)} for label, p in ranked[:top]]
        answer = {"prediction": prediction, "confidence": confidence and round(confidence, 4)}
        return answer | ({"top": likeliest} if top else {})

    def _require(self, what: str, *examples: type) -> None:
        if TASKS[self.task].example not in examples:
            tasks = ", ".join(name for name, spec in TASKS.items() if spec.example in examples)
            raise ComixError(f"this is a {self.task} model; only those for {tasks} give {what}")

    def encode(self, texts: Iterable[Input]) -> dict[str, Tensor]:
        """Input for the folder's `transformers` model, phonetic pieces included."""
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
        """Scores by name, with all else that `comix evaluate --json` gives for a file.

        Args:
            data: As for `train`. By default, the test part of the model's own data.
            keep_trained: Score the examples that the model was trained on too.
            **arguments: How to read a file: `columns`, `header`, `sheet` and so on.
        """
        check_names(arguments, ReadingArguments)
        test = self.evaluator.test_set(data, keep_trained, arguments)
        return self.evaluator.score(test, beams, batch_size)


def _warn_of_flags(answers: Sequence[JsonObject]) -> None:
    for flag, meaning in _FLAGS.items():
        if flagged := sum(flag in answer for answer in answers):
            message = "%d of %d translations %s; --json marks them as `%s`"
            log.warning(message, flagged, len(answers), meaning, flag)


def _check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise ComixError("the threshold is a probability, from 0 to 1")
