import logging
from functools import cached_property

from comix_pl.corpora.checks import warn_of_faults
from comix_pl.corpora.splits import PARTS
from comix_pl.examples import Example, Synthetic, Translation
from comix_pl.tasks.table import TASKS
from comix_pl.tasks.task import AnyTask
from comix_pl.training.data.loaders import Loader, chunks, stream_loader
from comix_pl.training.data.supervised import TaskData

log = logging.getLogger(__name__)


class FinetuneData(TaskData):
    """The task's examples. With no validations, nothing is set aside for them."""

    @property
    def tasks(self) -> dict[str, AnyTask]:
        return {self.task_name: self.task}

    def test_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self.inputs.splits.test, self.task_name))

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        splits = self.inputs.splits
        train = splits.train if self.validations else splits.unvalidated
        return [*train, *self._usable], splits.validation

    @cached_property
    def _usable(self) -> list[Translation]:
        translates, splits = TASKS[self.inputs.task].is_parallel, self.inputs.splits
        fitting = (one for one in self.generated if translates or not isinstance(one, Synthetic))
        return self.inputs.splitter.apart(fitting, splits.validation + splits.test)

    def plan(self) -> None:
        for note in self.inputs.splits.notes:
            if self.validations or "for validation" not in note:
                log.info("%s: %s", self.inputs.data, note)
        for part in PARTS:
            warn_of_faults(getattr(self.inputs.splits, part), f"{self.inputs.data}, {part}")
        if self._usable:
            log.info("an earlier step made %d more training examples", len(self._usable))
        if unused := len(self.generated) - len(self._usable):
            log.info("%d that it made hold evaluation text or are not for this task", unused)
        super().plan()
