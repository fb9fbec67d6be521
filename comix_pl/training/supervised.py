"""The base of the stages that train on labelled tasks."""

from dataclasses import replace

from comix_pl.models.encoder import Encoder
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.module import StageModule


class SupervisedModule(StageModule):
    """Gives the model a head for each of the DataModule's `tasks`. The first is passed on."""

    crf = True
    _has_heads = False

    def setup(self, stage: str) -> None:
        tasks = self.data.tasks
        if isinstance(self.model, Encoder) and not self._has_heads:
            self.set_heads(self.model)
            self._has_heads = True
        super().setup(stage)
        next(iter(tasks.values())).attach()
        self.monitors = {
            name: f"val/{self.data.score_prefix(name)}{TASKS[name].main_scores[0]}"
            for name in tasks
        }

    def set_heads(self, model: Encoder) -> None:
        """Called once, before any weight is trained."""
        crf = self.crf and bool(model.family)  # no other could be saved with one
        heads = {n: replace(c, crf=c.crf and crf) for n, c in self.data.heads().items()}
        model.set_heads(heads, next(iter(self.data.tasks)))
