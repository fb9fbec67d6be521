"""Make synthetic code-mixed text, for the next steps to learn from."""

from comix_pl.chain.stages import Stage
from comix_pl.corpora.aligning import reads

STAGE = Stage(__name__, "MixModule", "MixData", "parallel", reads)
