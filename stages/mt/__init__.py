"""Plain translation between English and the romanized matrix language."""

from comix_pl.training.chain.options import ModelOptions
from comix_pl.training.chain.stages import Stage

from .options import MTDataOptions

STAGE = Stage(
    __name__,
    "MTModule",
    "MTData",
    ModelOptions,
    MTDataOptions,
    uses="parallel",
    needs="generation",
    has_direction=True,
)
