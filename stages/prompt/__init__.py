"""The `prompt` stage: show a decoder-only model a few solved examples, and train nothing.

The model is scored as after fine-tuning. The stage has no file in `comix_pl/method/`: `module.py`
words the prompt, and `comix_pl/models/prompts.py` stores it with the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from jsonargparse.typing import NonNegativeInt, PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, Translation
from comix_pl.training.chain.options import (
    Auto,
    InferenceTrainerOptions,
    Options,
    UntrainedDataOptions,
    fixed,
    option,
)
from comix_pl.training.chain.stages import Stage

from ..finetune import FinetuneDataOptions


@dataclass(frozen=True)
class PromptOptions(Options):
    beams: PositiveInt = option(1, "For generating, and saved with the model for prediction.")


@dataclass(frozen=True)
class PromptDataOptions(UntrainedDataOptions, FinetuneDataOptions):
    shots: NonNegativeInt = option(5, "How many training examples the prompt shows, at random.")
    max_length: PositiveInt | Auto = fixed("auto")
    respell: float = fixed(0.0)

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if type(inputs.splits.train[0]) not in (Translation, Labelled):
            raise ComixError("prompt is for generation, and for classifying a text with one label")


STAGE = Stage(
    package=__name__,
    module="PromptModule",
    datamodule="PromptData",
    model_options=PromptOptions,
    data_options=PromptDataOptions,
    uses="task",
    is_final=True,
    trainer_options=InferenceTrainerOptions,
)
