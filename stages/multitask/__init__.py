"""Intermediate-task training on several tasks at once."""

from comix_pl.chain.settings import ModelOptions
from comix_pl.chain.stages import Stage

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
