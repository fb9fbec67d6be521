"""Make synthetic code-mixed text, for the next steps to learn from."""

from comix_pl.training.chain.options import InferenceOptions, Options
from comix_pl.training.chain.stages import Stage

from .options import MixDataOptions

STAGE = Stage(
    __name__,
    "MixModule",
    "MixData",
    Options,
    MixDataOptions,
    uses="parallel",
    trainer_options=InferenceOptions,
    revision=1,
)
