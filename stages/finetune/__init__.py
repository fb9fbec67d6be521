"""The `finetune` stage: train on the task's examples, and score the model on its test part.

`comix_pl/method/losses.py` has the losses. A classifier or a tagger also gets a linear model, which
`comix_pl/training/blending.py` fits and blends with the transformer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jsonargparse.typing import ClosedUnitInterval, NonNegativeInt, PositiveFloat, PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError, choose
from comix_pl.examples import Inference, Labelled
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.options import DataOptions, ModelOptions, RefitOptions, option
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class FinetuneOptions(ModelOptions, RefitOptions):
    select_by: str | None = option(
        None,
        "The validation score that chooses the weights to keep; or loss, or last. By default the "
        "task's main score.",
    )
    stop_accuracy: PositiveFloat | None = option(
        None, "Stop when training accuracy, in percent over 20 steps, reaches this."
    )
    stop_loss: PositiveFloat | None = option(
        None, "Stop when the training loss over 20 steps is down to this."
    )
    patience: NonNegativeInt = option(
        0, "Stop after so many validations in a row without a better score; 0 never does."
    )
    predictor: Literal["auto", "transformer", "linear", "blend"] = option(
        "auto", "What a classifier or a tagger predicts with. auto chooses on validation."
    )
    refit_tokens: NonNegativeInt = option(
        0, "With refit: train the transformer again too, if it took at most so many tokens."
    )
    probe: bool = option(
        False,
        "Start a classifier's new output layer as a logistic regression on the frozen encoder.",
    )
    head_lr: PositiveFloat | None = option(
        None, "The peak rate of an encoder's output layer for the task, if it differs."
    )
    crf: bool = option(True, "For taggers. Without it, each word is tagged by itself.")
    crf_lr: PositiveFloat = option(0.02, "The peak learning rate of a CRF's transition scores.")
    beams: PositiveInt = option(
        4, "For generating on the test part, and saved with the model for prediction."
    )
    copy_literals: bool = option(
        True,
        "Carry numbers, links, placeholders, tags and the like through a translation unchanged.",
    )
    validation_beams: PositiveInt = option(1, "For validation during training.")
    length_penalty: float = option(1.0, "Above 1, beam search leans to longer outputs.")
    no_repeat_ngram_size: NonNegativeInt = option(
        0, "Forbid repeating so many pieces in a row; 0 allows any."
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        inputs.check_labels()
        if self.stop_accuracy and TASKS[inputs.task].example not in (Labelled, Inference):
            raise ComixError("--model.stop_accuracy is for classifiers; use stop_loss")
        self.criterion(inputs)  # refuses an unknown score

    def criterion(self, inputs: Inputs) -> str:
        """The name of the validation score that chooses the weights; or "loss", or "last"."""
        spec = TASKS[inputs.task]
        scores = spec.scores(inputs.splits.validation or inputs.splits.train)
        if inputs.pair.writes_english:
            scores = [name for name in scores if not name.startswith("pho")]
        main_scores = (name for name in spec.main_scores if name in scores)
        known = {name: name for name in [*scores, "loss", "last"]}
        return choose("validation score", self.select_by or next(main_scores), known)


@dataclass(frozen=True)
class FinetuneDataOptions(DataOptions):
    respell: ClosedUnitInterval = option(
        0.0, "Into English: the chance that a source word takes another spelling that the data has."
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if self.respell and not inputs.pair.writes_english:
            raise ComixError("--data.respell is for --direction=to-english")


STAGE = Stage(
    package=__name__,
    module="FinetuneModule",
    datamodule="FinetuneData",
    model_options=FinetuneOptions,
    data_options=FinetuneDataOptions,
    uses="task",
    is_final=True,
    revision=2,
)
