"""Labelled data, for the stages that train or validate on a task."""

import logging
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random

from comix_pl.data.splits import text_keys_in
from comix_pl.examples import Example
from comix_pl.method.losses import HEAD_TARGETS, Batch, DecoderTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window
from comix_pl.training.datamodule import ExampleData, Part

log = logging.getLogger(__name__)


def task_batch(task: AnyTask, windows: Sequence[Window]) -> Batch:
    """Make a batch of a task's windows, with a target for its head or for a decoder."""
    source = Source.of(task.tokenizer, [window.words for window in windows])
    if not isinstance(task, EncoderTask):
        sentences = [window.target for window in windows]
        return Batch(source, DecoderTarget.of(task.tokenizer, sentences))
    target = HEAD_TARGETS[task.head.kind](list(map(task.target, windows)))
    return Batch(source, target, task=task.name)


class TaskData(ExampleData[Window]):
    """A task's examples, cut into windows. By default, the target task's."""

    @property
    def task_name(self) -> str:
        return self.inputs.task

    @property
    def task(self) -> AnyTask:
        task_class = TASKS[self.task_name].task_class
        return task_class(self.model, limit=self.max_length, pair=self.inputs.pair)

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        """The training and validation examples."""
        return self.inputs.splits.train, self.inputs.splits.validation

    @cached_property
    def has_validation(self) -> bool:
        return bool(self.examples[1])

    def examples_of(self, task: str) -> tuple[list[Example], list[Example]]:
        return self.examples

    def training_keys(self) -> Iterable[str]:
        return text_keys_in(self.examples[0])

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        train, validation = self.examples
        return Part.whole(self.windows(train)), Part.whole(self.windows(validation))

    def windows(self, examples: Sequence[Example]) -> list[Window]:
        """Make the examples into rows to train on, and warn if any text is cut off."""
        task = self.task
        windows = [window for example in examples for window in task.windows(example)]
        if cut := sum(window.cut for window in windows):
            message = "%d of %d examples are cut to --data.max_length=%d"
            log.warning(message, cut, len(examples), self.max_length)
        return windows

    def sides(self, example: Window) -> tuple[list[Word], list[Word]]:
        return example.words, example.target

    def collate(self, examples: list[Window], random: Random, share: slice) -> Batch:
        return task_batch(self.task, examples[share])
