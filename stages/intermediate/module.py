from typing import Any

from comix_pl.tasks.table import TASKS
from comix_pl.training.module import Report, StageModule


class IntermediateModule(StageModule):
    """Train on a monolingual task before the code-mixed one, and keep the best on validation."""

    def begin(self, data: Any) -> None:
        self.data, self.task = data, data.task_name
        self.select_by = TASKS[self.task].main_scores[0]
        self.model.net.config.max_source_tokens = data.max_length
        train, validation = data.examples
        self.model.set_heads({self.task: data.task.shape(train + validation)}, self.task)

    def assess(self) -> Report:
        return self.data.score(self.data.examples[1])
