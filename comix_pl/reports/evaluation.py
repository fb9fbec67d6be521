"""Score a fine-tuned model on examples that it has not trained on."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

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

MoreScores = Callable[[Sequence[str]], Mapping[str, Score]]


@dataclass(frozen=True)
class TestSet:
    """
    Attributes:
        examples: Those to score.
        trained_on: How many were left out because they trained the model or chose it.
        recorded: The model's own scores, where it has been fitted again since it was tested.
    """

    examples: list[Any]
    trained_on: int
    recorded: JsonObject | None = None


class Evaluator:
    """`members` are the folders of the task's models, and `run` is the first one's record."""

    def __init__(self, task: AnyTask, members: Sequence[Path], run: Run) -> None:
        self._task, self._members, self.run = task, members, run
        self.task, self.folder = task.name, members[0]

    def test_set(self, data: Data | None, keep_trained: bool, given: ReadingArguments) -> TestSet:
        """The examples to score, so that any fault is found before the slow work."""
        reading = replace(Reading.of(given), remembered=self.run.columns)
        inputs = Inputs(
            self.run.language_pair,
            Store.of(given),
            "",
            data_reading=reading,
            task=self.task,
        )
        is_alone = not self._members[1:]
        if data is None and is_alone and self.run.refitted and not keep_trained:
            return TestSet([], 0, self._recorded(inputs.store))
        if data is None:
            name, examples = self.run.inputs["data"], self._own_test(inputs)
        else:
            name = data_name(data, TASKS[self.task].form(inputs.pair), inputs.store)
            examples = _test_part(replace(inputs, data=name))
        examples = self._task.with_model_labels(examples)
        seen = Seen() if keep_trained or (data is None and is_alone) else self._seen(inputs.store)
        leave_out = seen.untrained if data is None else seen.unseen
        if not (kept := leave_out(examples, self._group_by(inputs))):
            raise ComixError(
                f"{name}: the model has trained on all {len(examples)} examples, so a score would "
                "flatter it. Give other data; --keep-trained scores these all the same"
            )
        if trained_on := len(examples) - len(kept):
            message = "%s: %d of %d examples were trained on or chose the model, and are left out"
            log.warning(message, name, trained_on, len(examples))
        warn_of_faults(kept, name)
        check_known_labels(kept, getattr(self._task, "labels", ()), name)
        if name == SAMPLE:
            log.warning(SAMPLE_WARNING)
        return TestSet(kept, trained_on)

    def score(
        self,
        test: TestSet,
        beams: int | None = None,
        batch_size: int = 32,
        scheme: str = "soundex",
        more: MoreScores = lambda _: {},
    ) -> JsonObject:
        """`scheme` and `more` scores are for generated text."""
        if test.recorded:
            return test.recorded
        task, examples = self._task, test.examples

        def scored(outputs: list[str]) -> dict[str, Score]:
            own = task.every_score(outputs, examples, scheme)
            return {**own, **more(outputs)} if TASKS[self.task].writes else own

        outcomes = task.explain(map(task.input_of, examples), beams=beams, batch_size=batch_size)
        outputs, confidences = [o.prediction for o in outcomes], [o.confidence for o in outcomes]
        has_labels = TASKS[self.task].has_labels
        scores, confusion = scored(outputs), task.confusion(outputs, examples)
        return {
            **with_signatures(scores),
            **{name: scored(own) for name, own in task.baselines(examples).items()},
            "examples": len(examples),
            "trained_on": test.trained_on,
            **({"confusion": confusion} if confusion else {}),
            **({"predictor": self.run.predictor} if has_labels and not self._members[1:] else {}),
            **(breakdown(outputs, examples, confidences) if has_labels else {}),
        }

    def _recorded(self, store: Store) -> JsonObject:
        """What `score` would have given for the test part, before the model learned it."""
        run = self.run
        self._require_test()
        log.info(
            "these scores were recorded in training. The model was then fitted again, with the "
            "rows that had been set aside"
        )

        def scores_of(row: str) -> dict[str, Score]:
            names = (name.split("/")[1] for name in run.scores if name.startswith(f"{row}/"))
            return {n: Score(run.scores[f"{row}/{n}"], run.signatures[n]) for n in names}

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

    def _own_test(self, inputs: Inputs) -> list[Example]:
        self._require_test()
        if (task := self.run.inputs["task"]) != self.task:
            raise ComixError(f"the model is for {self.task}, but its chain's data for {task}")
        own, is_same = find_model_data(self.folder, inputs.store)
        if not is_same:
            if self.run.format_version == 1:
                raise ComixError(
                    f"{own.data} has changed since {self.folder} was trained, and a folder of "
                    "format 1 does not say which rows it trained on: name a file of other examples"
                )
            log.warning("the test part of %s has changed since the model was trained", own.data)
        return own.splits.test

    def _group_by(self, inputs: Inputs) -> Sequence[str]:
        """The fields by which the model's own parts were kept apart."""
        if (own := self.run.inputs)["task"] == self.task:
            inputs = replace(inputs, data=own["data"], group_by=own["group_by"])
        return inputs.splitter.group_by

    def _seen(self, store: Store) -> Seen:
        seen = Seen()
        for folder in self._members:
            seen |= (member := Seen.load(folder, store))
            if not member.is_complete:
                log.warning(
                    "which texts %s has seen is not known here, so a score may flatter it. That is "
                    "kept in the --data-dir that it was trained with, and never for format 1",
                    folder,
                )
        return seen


def _test_part(inputs: Inputs) -> list[Example]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).expanduser().is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test
