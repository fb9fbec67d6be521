"""An intermediate task in English, in the romanized matrix language, or in both."""

from collections.abc import Iterator
from functools import cached_property

from comix_pl.data.annotate.translating import check_translator
from comix_pl.data.batching import epochs
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Sides
from comix_pl.examples import Example
from comix_pl.method.intermediate import bilingual_batches
from comix_pl.models.model import Model
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.windows import Window
from comix_pl.training.datamodule import Part, PlannedBatch
from comix_pl.training.task_data import TaskData

from . import IntermediateDataOptions


class IntermediateData(TaskData):
    """Monolingual data for one task."""

    options: IntermediateDataOptions

    def __init__(
        self, inputs: Inputs, model: Model, seed: int, options: IntermediateDataOptions
    ) -> None:
        super().__init__(inputs, model, seed, options)
        if translator := self.sets.translation_model:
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
        train = [example for side_train, _ in self.by_side for example in side_train]
        validation = [example for _, side_validation in self.by_side for example in side_validation]
        return train, validation

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        sides = [self.windows(train) for train, _ in self.by_side]
        self._english_windows = len(sides[0])
        train = [window for side in sides for window in side]
        _, validation = self.examples
        return Part.whole(train), Part.whole(self.windows(validation))

    def stream(self, budget: int) -> Iterator[PlannedBatch]:
        # The English windows come first, but some may have been left out since they were counted.
        english_count = int((self.train.indices < self._english_windows).sum())
        if self.sets.languages == "bilingual":
            for numbers in bilingual_batches(
                self.lengths, english_count, self.batch_limit, self.seed
            ):
                yield PlannedBatch(self, numbers)
        elif self.sets.languages == "sequential":
            english_batches = epochs(self.lengths[:english_count], self.batch_limit, self.seed)
            english_budget = budget // 2
            while english_budget > 0:
                batch = PlannedBatch(self, next(english_batches))
                yield batch
                english_budget -= batch.tokens
            for numbers in epochs(self.lengths[english_count:], self.batch_limit, self.seed):
                yield PlannedBatch(self, numbers + english_count)
        else:
            yield from super().stream(budget)
