"""Masked language modelling on real code-mixed text."""

from comix_pl.chain.settings import ModelOptions
from comix_pl.chain.stages import Stage

from .options import MLMDataOptions

STAGE = Stage(
    __name__,
    "MLMModule",
    "MLMData",
    ModelOptions,
    MLMDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
