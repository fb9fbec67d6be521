"""Score a fine-tuned model on examples that it has not trained on."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from comix_pl.api.jobs import ReadingArguments
from comix_pl.api.tables import Data, data_name
from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.data.own import own_data
from comix_pl.corpora.checks import check_known_labels, warn_of_faults
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.seen import Seen
from comix_pl.corpora.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.formats.reading import Reading
from comix_pl.jsons import JsonObject
from comix_pl.metrics import Score
from comix_pl.metrics.base import with_signatures
from comix_pl.metrics.mistakes import breakdown
from comix_pl.runs import Run
from comix_pl.tasks.table import TASKS
from comix_pl.tasks.task import AnyTask

log = logging.getLogger(__name__)

MoreScores = Callable[[Sequence[str]], Mapping[str, Score]]


@dataclass(frozen=True)
class TestSet:
    """Examples to score, and how many were left out because they were `trained_on`."""

    examples: list[Any]
    trained_on: int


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
        if data is None:
            name, examples = self.run.inputs["data"], self._own_test(inputs)
        else:
            name = data_name(data, TASKS[self.task].form(inputs.pair), inputs.store)
            examples = _test_part(replace(inputs, data=name))
        examples = self._task.conformed(examples)
        seen = Seen() if keep_trained or (data is None and not self._members[1:]) else self._seen
        if not (kept := seen.unseen(examples, self._group_by(inputs))):
            raise ComixError(
                f"{name}: the model has trained on all {len(examples)} examples, so a score would "
                "flatter it. Give other data; --keep-trained scores these all the same"
            )
        if trained_on := len(examples) - len(kept):
            message = "%s: %d of %d examples were trained on, and are left out"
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

    def _own_test(self, inputs: Inputs) -> list[Example]:
        if (task := self.run.inputs["task"]) != self.task:
            raise ComixError(f"the model is for {self.task}, but its chain's data for {task}")
        own, is_same = own_data(self.folder, inputs.store)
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

    @cached_property
    def _seen(self) -> Seen:
        for folder in self._members:
            if any(run.format_version == 1 for run in Run.load(folder).lineage):
                log.warning("%s goes back to format 1, which does not say what it saw", folder)
        return Seen.load(*self._members)


def _test_part(inputs: Inputs) -> list[Example]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).expanduser().is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test
