from dataclasses import replace
from typing import Any

from lightning import Callback

from comix_pl.errors import ComixError, choose
from comix_pl.pairs import Pair
from comix_pl.tasks.classification import Classifier
from comix_pl.tasks.table import TASKS
from comix_pl.training.module import Report, StageModule
from comix_pl.training.stopping import StopRule

from .options import FinetuneOptions


class FinetuneModule(StageModule):
    """Train on the task, keep the best weights on validation, and score them on the test part."""

    options: FinetuneOptions

    def __init__(self, model: Any, pair: Pair, options: FinetuneOptions) -> None:
        super().__init__(model, pair, options)
        if model.codec.generative:
            searching = {"length_penalty": options.length_penalty} if options.beams > 1 else {}
            repeats = options.no_repeat_ngram_size
            model.set_decoding(num_beams=options.beams, no_repeat_ngram_size=repeats, **searching)

    def callbacks(self) -> list[Callback]:
        limits = self.options.stop_accuracy, self.options.stop_loss
        return [StopRule(*limits)] if any(limits) else []

    def check(self, data: Any) -> None:
        if self.options.stop_accuracy and not isinstance(data.task, Classifier):
            raise ComixError("--model.stop_accuracy is for sentiment and nli; use stop_loss")
        self._criterion(data)

    def begin(self, data: Any) -> None:
        self.data, self.task, self.made = data, data.task_name, []
        self.model.net.config.max_source_tokens = data.max_length
        train, validation = data.examples
        if shape := data.task.shape(train + validation):
            shape = replace(shape, crf=shape.crf and self.options.crf)
            self.model.set_heads({self.task: shape}, self.task)
        self.select_by = self._criterion(data)

    def _criterion(self, data: Any) -> str:
        """The validation score that chooses the weights."""
        task, validation = data.task, data.examples[1]
        scores = task.score_names(validation)
        usual = (name for name in TASKS[task.name].main_scores if name in scores)
        known = {name: name for name in [*scores, "loss", "last"]}
        return choose("validation score", self.options.select_by or next(usual), known)

    def assess(self) -> Report:
        return self.data.score(self.data.examples[1], self.options.validation_beams)

    def conclude(self, data: Any) -> Report:
        test = data.inputs.splits.test
        report = data.score(test)
        report.scores = {f"test/{name}": value for name, value in report.scores.items()}
        for baseline, outputs in data.task.baselines(test).items():
            scores = data.task.score(outputs, test)
            report.scores |= {f"{baseline}/{name}": float(s) for name, s in scores.items()}
        return report
