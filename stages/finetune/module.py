from typing import Any, Literal

from jsonargparse.typing import NonNegativeInt, PositiveInt

from comix_pl.training.datamodule import StageData
from comix_pl.training.module import Report, StageModule
from comix_pl.training.translation import score_model, score_outputs


class FinetuneModule(StageModule):
    """Train on the task, keep the best weights on validation, and score them on the test part."""

    def __init__(
        self,
        select_by: Literal["bleu", "phobleu", "chrf", "loss", "last"] = "bleu",
        beams: PositiveInt = 4,
        validation_beams: PositiveInt = 1,
        length_penalty: float = 1.0,
        no_repeat_ngram_size: NonNegativeInt = 0,
        **options: Any,
    ) -> None:
        """
        Args:
            select_by: The validation score that chooses the weights to keep.
            beams: For the test part, and saved with the model for prediction.
            validation_beams: For validation during training.
            length_penalty: Above 1, beam search leans to longer outputs.
            no_repeat_ngram_size: Forbid repeating so many pieces in a row; 0 allows any.
        """
        super().__init__(**options)
        self.select_by, self.validation_beams = select_by, validation_beams
        searching = {"length_penalty": length_penalty} if beams > 1 else {}
        self.model.set_decoding(
            num_beams=beams, no_repeat_ngram_size=no_repeat_ngram_size, **searching
        )

    def begin(self, data: StageData[Any]) -> None:
        self.task = "translation"
        self.model.net.config.max_source_tokens = data.max_length
        self._validation = data.inputs.splits.validation

    def assess(self) -> Report:
        return score_model(self.model, self._validation, self.validation_beams)

    def conclude(self, data: StageData[Any]) -> Report:
        test = data.inputs.splits.test
        report = score_model(self.model, test)
        echo = score_outputs([example.source for example in test], test)
        report.scores = {f"test/{name}": value for name, value in report.scores.items()}
        report.scores |= {f"echo/{name}": value for name, value in echo.scores.items()}
        return report
