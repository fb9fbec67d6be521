"""Self-training: label text with the model so far, for the next fine-tuning to learn from."""

from comix_pl.chain.settings import ModelOptions
from comix_pl.chain.stages import Stage

from .options import SelfTrainDataOptions

STAGE = Stage(
    __name__,
    "SelfTrainModule",
    "SelfTrainData",
    ModelOptions,
    SelfTrainDataOptions,
    uses="task",
    needs="generation",
    revision=1,
)
