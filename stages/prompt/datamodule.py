"""The solved examples that a prompt shows."""

from collections.abc import Iterable
from functools import cached_property
from random import Random

from comix_pl.data.splits import text_keys_in
from comix_pl.examples import Example
from comix_pl.prediction.tasks.table import TASKS

from ..finetune.datamodule import FinetuneData
from . import PromptDataOptions


class PromptData(FinetuneData):
    """The task's examples, of which a few are shown."""

    options: PromptDataOptions

    @cached_property
    def shots(self) -> list[Example]:
        """The training examples for the prompt, drawn at random."""
        train = self.inputs.splits.train
        return Random(self.seed).sample(train, min(self.options.shots, len(train)))

    def training_keys(self) -> Iterable[str]:
        """A generator sees only the shots, but a classifier's linear model sees every example."""
        seen = self.shots if TASKS[self.inputs.task].writes else self.examples[0]
        return text_keys_in(seen)
