"""Fine-tune on the task."""

from comix_pl.chain.settings import DataOptions
from comix_pl.chain.stages import Stage

from .options import FinetuneOptions

STAGE = Stage(
    __name__,
    "FinetuneModule",
    "FinetuneData",
    FinetuneOptions,
    DataOptions,
    uses="task",
    is_final=True,
    revision=2,
)
