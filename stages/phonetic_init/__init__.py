"""The `phonetic` stage: give a model a second input channel, of how its words sound.

With a budget, the model then learns to restore words that are masked in both channels.
`comix_pl/method/phonetic.py` has the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jsonargparse.typing import ClosedUnitInterval, NonNegativeInt, PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.phonetics import versioned_scheme
from comix_pl.training.chain.options import DataOptions, ModelOptions, option
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class PhoneticOptions(ModelOptions):
    pieces: PositiveInt = option(
        16_000, "The most phonetic pieces; never more than a quarter of the text vocabulary."
    )
    scheme: str = option("soundex", "How words become phonetic codes.")
    gate: bool = option(
        False, "Hide the channel from the decoder or heads at first, until training opens it."
    )
    gate_bias: float = option(
        -10.0, "What a decoder's gate first adds to the attention scores of phonetic keys."
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        versioned_scheme(self.scheme)  # refuses an unknown scheme


@dataclass(frozen=True)
class PhoneticDataOptions(DataOptions):
    tokens: NonNegativeInt = option(
        0, "The budget for denoising or phonetic MLM, after the channel is added."
    )
    mask_rate: ClosedUnitInterval = option(
        0.4, "The chance that a word is masked, in both channels."
    )
    text: Literal["task", "parallel"] = option(
        "task", "What to learn from: the task's text, or the parallel text's romanized side."
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if self.text == "parallel" and TASKS[inputs.task].writes and not self.trains:
            raise ComixError("--data.text=parallel needs a budget here, as phonetic:denoise has")

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return inputs.hashes("parallel") if self.text == "parallel" else {}


STAGE = Stage(
    package=__name__,
    module="PhoneticInitModule",
    datamodule="PhoneticInitData",
    model_options=PhoneticOptions,
    data_options=PhoneticDataOptions,
    uses="task",
    once=True,
    validates_parent=True,
    revision=1,
)
