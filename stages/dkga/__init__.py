"""Domain knowledge guided attention."""

from comix_pl.chain.stages import Stage

STAGE = Stage(__name__, "DKGAModule", "DKGAData", uses="parallel")
