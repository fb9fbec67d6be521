"""Several tasks' data, each read as its own stage reads it, in one stream of batches."""

import logging
from collections.abc import Iterator
from random import Random

from comix_pl.data.inputs import Inputs
from comix_pl.examples import Example
from comix_pl.method.intermediate import task_shares
from comix_pl.models.model import Model
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.training.datamodule import PlannedBatch, StageData

from ..intermediate.datamodule import IntermediateData
from ..mlm import MLMDataOptions
from ..mlm.datamodule import MLMData
from . import MLM, MultitaskDataOptions

log = logging.getLogger(__name__)


class MultitaskData(StageData):
    """Draws each batch from one of several tasks."""

    options: MultitaskDataOptions

    def __init__(
        self, inputs: Inputs, model: Model, seed: int, options: MultitaskDataOptions
    ) -> None:
        super().__init__(inputs, model, seed, options)
        self.members: dict[str, MLMData | IntermediateData] = {}
        self._labelled: dict[str, IntermediateData] = {}  # the members that have a head
        for task, task_options in options.members(inputs).items():
            if isinstance(task_options, MLMDataOptions):
                self.members[task] = MLMData(inputs, model, seed, task_options)
            else:
                self._labelled[task] = IntermediateData(inputs, model, seed, task_options)
                self.members[task] = self._labelled[task]

    @property
    def masks_words(self) -> bool:
        return MLM in self.members

    @property
    def tasks(self) -> dict[str, AnyTask]:
        """The target task first, if it is among them."""
        names = sorted(self._labelled, key=lambda name: name != self.inputs.task)
        return {name: self._labelled[name].task for name in names}

    def examples_of(self, task: str) -> tuple[list[Example], list[Example]]:
        return self._labelled[task].examples

    @property
    def objectives(self) -> list[str]:
        return list(self.members)

    def training_keys(self) -> Iterator[str]:
        return (key for member in self.members.values() for key in member.training_keys())

    @property
    def set_names(self) -> list[str]:
        return [name for member in self.members.values() for name in member.set_names]

    def measure(self) -> tuple[int, int]:
        if MLM in self.members:
            self.members[MLM].generated = self.generated
        tokens, batches = zip(*(member.measure() for member in self.members.values()), strict=True)
        self.ids_in_use = set().union(*(member.ids_in_use for member in self.members.values()))
        return sum(tokens), sum(batches)

    def stream(self, budget: int) -> Iterator[PlannedBatch]:
        sizes = {task: len(member.train) for task, member in self.members.items()}
        shares = self.options.shares or task_shares(
            sizes, self.options.cap, self.options.temperature
        )
        listed = (f"{task} {share / sum(shares.values()):.0%}" for task, share in shares.items())
        log.info("shares of the batches: %s", ", ".join(listed))
        streams = [self.members[task].stream(budget) for task in shares]
        random = Random(self.seed)
        weights = list(shares.values())
        while True:
            [drawn] = random.choices(streams, weights)
            yield next(drawn)

    def validation_batches(self) -> Iterator[object]:
        for member in self.members.values():
            yield from member.validation_batches()
