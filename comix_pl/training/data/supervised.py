"""Labelled data and its scores, for the stages that train or validate on a task."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

from comix_pl.examples import texts_of
from comix_pl.models.codec import Word
from comix_pl.objectives.windows import Window
from comix_pl.reports.details import Details
from comix_pl.tasks.table import TASKS
from comix_pl.tasks.task import Task
from comix_pl.text.words import sentence_key
from comix_pl.training.data.base import ExampleData, Part
from comix_pl.training.distributed.processes import divided
from comix_pl.training.module import Report

log = logging.getLogger(__name__)

_SAMPLES = 12


class TaskData(ExampleData[Window]):
    """A task's examples, cut into windows. By default, the target task's."""

    @property
    def task_name(self) -> str:
        return self.inputs.task

    @property
    def task(self) -> Task[Any, Any, Any]:
        return TASKS[self.task_name].task_class(self.model, limit=self.max_length)

    @property
    def examples(self) -> tuple[list[Any], list[Any]]:
        """For training and for validation."""
        return self.inputs.splits.train, self.inputs.splits.validation

    def training_keys(self) -> Iterable[str]:
        return (sentence_key(text) for example in self.examples[0] for text in texts_of(example))

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        train, validation = self.examples
        return Part.whole(self.windows(train)), Part.whole(self.windows(validation))

    def windows(self, examples: Sequence[Any]) -> list[Window]:
        task = self.task
        windows = [window for example in examples for window in task.windows(example)]
        if cut := sum(window.cut for window in windows):
            message = "%d of %d examples are cut to --data.max_length=%d"
            log.warning(message, cut, len(examples), self.max_length)
        return windows

    def sides(self, example: Window) -> tuple[list[Word], list[Word]]:
        return example.words, example.gold

    def collate(self, examples: list[Window], random: Random, share: slice) -> Any:
        return self.task.batch(examples[share])

    def score(self, examples: Sequence[Any], beams: int | None = None) -> Report:
        """The model's scores on these examples. `beams` matter only when generating."""
        task = self.task
        inputs = [task.input_of(example) for example in examples]
        beams = beams if self.codec.generative else None
        outputs = divided(partial(task.predict, beams=beams), inputs)
        scores = task.score(outputs, examples)
        shown = range(0, len(examples), max(len(examples) // _SAMPLES, 1))[:_SAMPLES]
        return Report(
            {name: float(score) for name, score in scores.items()},
            {name: score.signature for name, score in scores.items()},
            [_sample(task, inputs[n], outputs[n], task.reference(examples[n])) for n in shown],
            task.confusion(outputs, examples),
            Details(outputs=outputs),
        )


def _sample(task: Task[Any, Any, Any], text: Any, output: Any, reference: Any) -> dict[str, str]:
    values = [*(text if len(task.fields) > 1 else [text]), output, reference]
    return {
        name: value if isinstance(value, str) else " ".join(value)
        for name, value in zip([*task.fields, "output", "reference"], values, strict=True)
    }
