"""Intermediate-task training on one task, in one language or two."""

from comix_pl.training.chain.options import ModelOptions
from comix_pl.training.chain.stages import Stage

from .options import IntermediateDataOptions

STAGE = Stage(
    __name__,
    "IntermediateModule",
    "IntermediateData",
    ModelOptions,
    IntermediateDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
