"""Score a fine-tuned model on examples that it has not trained on."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from comix_pl.data.checks import check_known_labels, warn_of_faults
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.data.inputs import Inputs
from comix_pl.data.model_data import find_model_data
from comix_pl.data.python_objects import data_name
from comix_pl.data.seen import Seen
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.formats.reading import Reading, ReadingArguments
from comix_pl.metrics import Score
from comix_pl.metrics.base import with_signatures
from comix_pl.metrics.mistakes import breakdown
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.reports.details import Details
from comix_pl.runs import Run
from comix_pl.types import Data, JsonObject

log = logging.getLogger(__name__)

# A function from generated texts to further scores of them, such as the Code-Mixing Index.
MoreScores = Callable[[Sequence[str]], Mapping[str, Score]]


@dataclass(frozen=True)
class TestSet:
    """The examples that a model is to be scored on.

    Attributes:
        examples: The examples to score. There are none if the scores are `recorded`.
        trained_on: How many were left out because they trained the model or chose it.
        recorded: The scores from training, for a model that has since learned its test part.
    """

    examples: list[Any]
    trained_on: int
    recorded: JsonObject | None = None


class Evaluator:
    """Scores a model or an ensemble: `test_set` reads the examples, and `score` predicts for them.

    Args:
        task: The models at work on their task.
        members: The folders of those models.
        run: The first model's record.

    Attributes:
        model: That `task`.
        task: Its name.
    """

    def __init__(self, task: AnyTask, members: Sequence[Path], run: Run) -> None:
        self.model = task
        self._members = members
        self._is_ensemble = len(members) > 1
        self.run = run
        self.task = task.name
        self.folder = members[0]

    def test_set(
        self,
        data: Data | None,
        keep_trained: bool,
        reading_arguments: ReadingArguments,
        rival: Self | None = None,
    ) -> TestSet:
        """Read and check the examples to score, so that any fault shows before the slow work.

        Args:
            data: A file or rows; a folder or a catalogue name, whose test part is taken; or None,
                for the test part of the data that the model was trained with.
            keep_trained: Whether to keep the examples that trained the model or chose it.
            reading_arguments: How to read the data, and where the data folder is.
            rival: A model to compare with. What it has seen is left out too, and no example need
                then be left.
        """
        reading = replace(Reading.of(reading_arguments), remembered=self.run.columns)
        store = Store.of(reading_arguments)
        inputs = Inputs(self.run.language_pair, store, data_reading=reading, task=self.task)
        # A single model's test part was set aside from its training. In an ensemble, the other
        # members may have trained on it.
        is_set_aside = data is None and not (self._is_ensemble or rival)
        if is_set_aside and self.run.refitted and not keep_trained:
            return TestSet(examples=[], trained_on=0, recorded=self._recorded_result(store))
        if data is None:
            name = self.run.inputs["data"]
            examples = self._model_test_part(store)
        else:
            name = data_name(data, TASKS[self.task].form(inputs.pair), store)
            examples = _test_part(replace(inputs, data=name))
        examples = self.model.with_model_labels(examples)

        models = [*self._members, rival.folder] if rival else self._members
        seen = Seen() if keep_trained or is_set_aside else _seen_by(models, store)
        if rival and not seen.is_complete:
            raise ComixError(
                "so the rows that the models trained on cannot be left out. If you know that "
                f"{name} has none of those, give --keep-trained"
            )
        select_new = seen.untrained if data is None else seen.unseen
        kept = select_new(examples, self._group_by(inputs))
        if not (kept or rival):
            raise ComixError(
                f"{name}: the model has trained on all {len(examples)} examples, so a score would "
                "flatter it. Give other data; --keep-trained scores these all the same"
            )
        trained_on = len(examples) - len(kept)
        if trained_on:
            message = "%s: %d of %d examples were trained on or chose the model, and are left out"
            log.warning(message, name, trained_on, len(examples))
        warn_of_faults(kept, name)
        for evaluator in filter(None, [self, rival]):
            check_known_labels(kept, getattr(evaluator.model, "labels", ()), name)
        if name == SAMPLE:
            log.warning(SAMPLE_WARNING)
        return TestSet(kept, trained_on)

    def score(
        self,
        test: TestSet,
        beams: int | None = None,
        batch_size: int = 32,
        scheme: str = "soundex",
        more_scores: MoreScores = lambda _: {},
    ) -> JsonObject:
        """Predict for the examples, and score the outputs.

        Args:
            test: What `test_set` returned.
            beams: The search's width, or None for the one that was saved with the model.
            batch_size: The most inputs to predict at once.
            scheme: The phonetic code of the metrics for generated text.
            more_scores: Further scores for generated text.

        Returns:
            The scores with their `signatures`, each baseline's scores, and the counts `examples`
            and `trained_on`. A classifier or a tagger has the breakdown of its mistakes too.
        """
        if test.recorded:
            return test.recorded
        task = self.model
        examples = test.examples

        def score_outputs(outputs: list[str]) -> dict[str, Score]:
            scores = task.every_score(outputs, examples, scheme)
            return {**scores, **more_scores(outputs)} if TASKS[self.task].writes else scores

        outcomes = task.explain(map(task.input_of, examples), beams=beams, batch_size=batch_size)
        outputs = [outcome.prediction for outcome in outcomes]
        result: JsonObject = with_signatures(score_outputs(outputs))
        for name, baseline_outputs in task.baselines(examples).items():
            result[name] = score_outputs(baseline_outputs)
        result["examples"] = len(examples)
        result["trained_on"] = test.trained_on
        if confusion := task.confusion(outputs, examples):
            result["confusion"] = confusion
        if worst := task.worst(outputs, examples):
            result["worst"] = worst
        if TASKS[self.task].has_labels:
            if not self._is_ensemble:
                result["predictor"] = self.run.predictor
            confidences = [outcome.confidence for outcome in outcomes]
            result |= breakdown(outputs, examples, confidences)
        return result

    def _recorded_result(self, store: Store) -> JsonObject:
        """Rebuild what `score` would have said of the test part, before the model learned it."""
        run = self.run
        self._require_test()
        log.info(
            "these scores were recorded in training. The model was then fitted again, with the "
            "rows that had been set aside"
        )

        def scores_of(row: str) -> dict[str, Score]:
            metrics = (name.split("/")[1] for name in run.scores if name.startswith(f"{row}/"))
            return {
                metric: Score(run.scores[f"{row}/{metric}"], run.signatures[metric])
                for metric in metrics
            }

        recorded = with_signatures(scores_of("test")) | {
            "baseline": scores_of("baseline"),
            "examples": run.parts["test"]["examples"],
            "trained_on": 0,
            "recorded": True,
            "predictor": run.predictor,
        }
        if run.confusion:
            recorded["confusion"] = run.confusion
        # The tables by label need the test examples and their outputs, which a shared folder lacks.
        details = Details.load(self.folder, run, store)
        with suppress(ComixError):
            inputs, is_same = find_model_data(self.folder, store)
            if is_same and details.outputs:
                recorded |= breakdown(details.outputs, inputs.splits.test, details.confidences)
        return recorded

    def _require_test(self) -> None:
        if self.run.parts.get("test", {}).get("examples") == 0:
            raise ComixError(
                f"{self.folder} had too few new examples to set any aside for a test. Name a file "
                "of other examples to score it on"
            )

    def _model_test_part(self, store: Store) -> list[Example]:
        """Read the test part of the data that the model was trained with."""
        self._require_test()
        data_task = self.run.inputs["task"]
        if data_task != self.task:
            raise ComixError(f"the model is for {self.task}, but its chain's data for {data_task}")
        inputs, is_same = find_model_data(self.folder, store)
        if not is_same:
            if self.run.format_version == 1:
                raise ComixError(
                    f"{inputs.data} has changed since {self.folder} was trained, and a folder of "
                    "format 1 does not say which rows it trained on: name a file of other examples"
                )
            log.warning("the test part of %s has changed since the model was trained", inputs.data)
        return inputs.splits.test

    def _group_by(self, inputs: Inputs) -> Sequence[str]:
        """The fields by which the parts of the model's data were kept apart."""
        trained_with = self.run.inputs
        if trained_with["task"] == self.task:
            inputs = replace(inputs, data=trained_with["data"], group_by=trained_with["group_by"])
        return inputs.splitter.group_by


def _seen_by(folders: Sequence[Path], store: Store) -> Seen:
    """Gather the texts that any of the models has seen, and warn where those are not known."""
    seen = Seen()
    for folder in folders:
        by_model = Seen.load(folder, store)
        seen |= by_model
        if not by_model.is_complete:
            log.warning(
                "which texts %s has seen is not known here, so a score may flatter it. That record "
                "is in the --data-dir that it was trained with, unless the model is of format 1",
                folder,
            )
    return seen


def _test_part(inputs: Inputs) -> list[Example]:
    """Take all of a single file. Of a set, take its test part, or else its validation part.

    A set that has neither is split as for training.
    """
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).expanduser().is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test
