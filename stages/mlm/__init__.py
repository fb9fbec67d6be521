"""Masked language modelling on real code-mixed text."""

from comix_pl.training.chain.options import ModelOptions
from comix_pl.training.chain.stages import Stage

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
