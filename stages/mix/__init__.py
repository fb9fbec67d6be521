"""Make synthetic code-mixed text, for the next steps to learn from."""

from comix_pl.chain.settings import InferenceOptions, Options
from comix_pl.chain.stages import Stage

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
