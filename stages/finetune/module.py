from dataclasses import replace
from typing import Any

from jsonargparse.typing import NonNegativeInt, PositiveFloat, PositiveInt
from lightning import Callback

from comix_pl.corpora.kinds import KINDS
from comix_pl.errors import ComixError, choose
from comix_pl.tasks.classification import Classifier
from comix_pl.training.module import Report, StageModule
from comix_pl.training.stopping import StopRule


class FinetuneModule(StageModule):
    """Train on the task, keep the best weights on validation, and score them on the test part."""

    def __init__(
        self,
        select_by: str | None = None,
        stop_accuracy: PositiveFloat | None = None,
        stop_loss: PositiveFloat | None = None,
        crf: bool = True,
        beams: PositiveInt = 4,
        validation_beams: PositiveInt = 1,
        length_penalty: float = 1.0,
        no_repeat_ngram_size: NonNegativeInt = 0,
        **options: Any,
    ) -> None:
        """
        Args:
            select_by: The validation score that chooses the weights to keep; or loss, or last.
                By default the task's main score.
            stop_accuracy: Stop when training accuracy, in percent over 20 steps, reaches this.
            stop_loss: Stop when the training loss over 20 steps is down to this.
            crf: For ner. Without it, each word is tagged by itself.
            beams: For generating on the test part, and saved with the model for prediction.
            validation_beams: For validation during training.
            length_penalty: Above 1, beam search leans to longer outputs.
            no_repeat_ngram_size: Forbid repeating so many pieces in a row; 0 allows any.
        """
        super().__init__(**options)
        self.asked, self.crf, self.validation_beams = select_by, crf, validation_beams
        self.stop_accuracy, self.stop_loss = stop_accuracy, stop_loss
        if self.model.codec.generative:
            searching = {"length_penalty": length_penalty} if beams > 1 else {}
            self.model.set_decoding(
                num_beams=beams, no_repeat_ngram_size=no_repeat_ngram_size, **searching
            )

    def callbacks(self) -> list[Callback]:
        stops = self.stop_accuracy or self.stop_loss
        return [StopRule(self.stop_accuracy, self.stop_loss)] if stops else []

    def begin(self, data: Any) -> None:
        self.data, self.task, self.made = data, data.task_name, []
        self.model.net.config.max_source_tokens = data.max_length
        task, (train, validation) = data.task, data.examples
        if shape := task.shape(train + validation):
            self.model.set_heads({self.task: replace(shape, crf=shape.crf and self.crf)}, self.task)
        if self.stop_accuracy and not isinstance(task, Classifier):
            raise ComixError("--model.stop_accuracy is for sentiment and nli; use stop_loss")

        scores = task.score(list(map(task.reference, validation)), validation)
        usual = (name for name in KINDS[task.name].main_scores if name in scores)
        self.select_by = self.asked or next(usual)
        choose("validation score", self.select_by, dict.fromkeys([*scores, "loss", "last"]))

    def assess(self) -> Report:
        return self.data.score(self.data.examples[1], self.validation_beams)

    def conclude(self, data: Any) -> Report:
        test = data.inputs.splits.test
        report = data.score(test)
        report.scores = {f"test/{name}": value for name, value in report.scores.items()}
        for baseline, outputs in data.task.baselines(test).items():
            scores = data.task.score(outputs, test)
            report.scores |= {f"{baseline}/{name}": float(s) for name, s in scores.items()}
        return report
