"""Domain knowledge guided attention."""

from comix_pl.training.chain.stages import Stage

from .options import DKGADataOptions, DKGAOptions

STAGE = Stage(
    __name__, "DKGAModule", "DKGAData", DKGAOptions, DKGADataOptions, uses="parallel", revision=1
)
