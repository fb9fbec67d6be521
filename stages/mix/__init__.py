"""Make synthetic code-mixed text, for the next steps to learn from."""

from comix_pl.chain.stages import Stage

from .options import MixDataOptions, MixOptions

STAGE = Stage(
    __name__, "MixModule", "MixData", MixOptions, MixDataOptions, uses="parallel", revision=1
)
