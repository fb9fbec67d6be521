"""The task's examples, for the linear model."""

from collections.abc import Iterable
from typing import cast

from comix_pl.data.splits import text_keys_in
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.datamodule import BaseData
from comix_pl.training.loaders import Loader, chunks, stream_loader


class LinearData(BaseData):
    """The task's examples. The training part is fitted at once, so only the test has a loader."""

    @property
    def task(self) -> AnyLabelling:
        return cast(AnyLabelling, TASKS[self.inputs.task].task_class(self.model))

    def training_keys(self) -> Iterable[str]:
        return text_keys_in(self.inputs.splits.train)

    def validation_keys(self) -> Iterable[str]:
        return text_keys_in(self.inputs.splits.validation)

    def test_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self.inputs.splits.test))
