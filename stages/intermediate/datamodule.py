"""An intermediate task in English, in the romanized matrix language, or in both."""

from collections.abc import Iterator
from functools import cached_property

from comix_pl.data.annotate.translating import check_translator
from comix_pl.data.batching import epochs
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Sides
from comix_pl.examples import Example
from comix_pl.method.intermediate import halves
from comix_pl.models.model import Model
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.windows import Window
from comix_pl.training.datamodule import Part, Planned
from comix_pl.training.task_data import TaskData

from . import IntermediateDataOptions


class IntermediateData(TaskData):
    """Monolingual data for one task."""

    options: IntermediateDataOptions

    def __init__(
        self, inputs: Inputs, model: Model, seed: int, options: IntermediateDataOptions
    ) -> None:
        super().__init__(inputs, model, seed, options)
        if translator := self.sets.translating:
            check_translator(translator)

    @cached_property
    def sets(self) -> Sides:
        return self.options.sides(self.inputs)

    @property
    def tasks(self) -> dict[str, AnyTask]:
        return {self.task_name: self.task}

    @property
    def task_name(self) -> str:
        return self.sets.task

    @property
    def set_names(self) -> list[str]:
        return self.sets.names

    @cached_property
    def by_side(self) -> list[tuple[list[Example], list[Example]]]:
        """Training and validation examples of each side in use, English first."""
        return [self.sets.read(side, self.options.reduce) for side in self.sets.used]

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        train, validation = ([e for side in self.by_side for e in side[n]] for n in (0, 1))
        return train, validation

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        sides = [self.windows(train) for train, _ in self.by_side]
        self._english = len(sides[0])
        train = [window for side in sides for window in side]
        return Part.whole(train), Part.whole(self.windows(self.examples[1]))

    def stream(self, budget: int) -> Iterator[Planned]:
        first = int((self.train.indices < self._english).sum())
        if self.sets.languages == "bilingual":
            for numbers in halves(self.lengths, first, self.batch_limit, self.seed):
                yield Planned(self, numbers)
        elif self.sets.languages == "sequential":
            english = epochs(self.lengths[:first], self.batch_limit, self.seed)
            left = budget // 2
            while left > 0:
                yield (batch := Planned(self, next(english)))
                left -= batch.tokens
            for numbers in epochs(self.lengths[first:], self.batch_limit, self.seed):
                yield Planned(self, numbers + first)
        else:
            yield from super().stream(budget)
