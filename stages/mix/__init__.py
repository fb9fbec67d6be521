"""The `mix` stage: make synthetic code-mixed text, for the next steps to learn from.

It replaces matrix words of parallel text with aligned English ones, and trains nothing.
`comix_pl/method/synthesis.py` has the method.
"""

from dataclasses import dataclass

from jsonargparse.typing import NonNegativeFloat, PositiveInt

from comix_pl.training.chain.options import (
    InferenceTrainerOptions,
    Options,
    UntrainedDataOptions,
    fixed,
    option,
)
from comix_pl.training.chain.stages import Stage

from ..wsg import WSGDataOptions


@dataclass(frozen=True)
class MixDataOptions(UntrainedDataOptions, WSGDataOptions):
    align: bool = fixed(True)
    content_only: bool = fixed(True)
    cmi: NonNegativeFloat | None = option(None, "Use the tau that gives this Code-Mixing Index.")
    variants: PositiveInt = option(
        1, "Draws for each pair. Those that come out the same are kept once."
    )
    most: PositiveInt = option(40_000, "Mix at most so many pairs, drawn at random.")


STAGE = Stage(
    package=__name__,
    module="MixModule",
    datamodule="MixData",
    model_options=Options,
    data_options=MixDataOptions,
    uses="parallel",
    trainer_options=InferenceTrainerOptions,
    revision=1,
)
