"""Intermediate-task training on several tasks at once."""

from comix_pl.training.chain.options import ModelOptions
from comix_pl.training.chain.stages import Stage

from .options import MultitaskDataOptions

STAGE = Stage(
    __name__,
    "MultitaskModule",
    "MultitaskData",
    ModelOptions,
    MultitaskDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
