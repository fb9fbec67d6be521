"""Fit the linear model alone, with no transformer."""

from comix_pl.training.chain.options import Options
from comix_pl.training.chain.stages import Stage

from .options import LinearOptions

STAGE = Stage(
    __name__,
    "fit",
    None,
    LinearOptions,
    Options,
    uses="task",
    needs="encoder",
    is_final=True,
    revision=2,
)
