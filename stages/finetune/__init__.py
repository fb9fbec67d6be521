"""Fine-tune on the task."""

from comix_pl.training.chain.stages import Stage

from .options import FinetuneDataOptions, FinetuneOptions

STAGE = Stage(
    __name__,
    "FinetuneModule",
    "FinetuneData",
    FinetuneOptions,
    FinetuneDataOptions,
    uses="task",
    is_final=True,
    revision=2,
)
