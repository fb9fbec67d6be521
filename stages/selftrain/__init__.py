"""Self-training: label text with the model so far, for the next fine-tuning to learn from."""

from comix_pl.training.chain.options import InferenceOptions, Options
from comix_pl.training.chain.stages import Stage

from .options import SelfTrainDataOptions

STAGE = Stage(
    __name__,
    "SelfTrainModule",
    "SelfTrainData",
    Options,
    SelfTrainDataOptions,
    uses="task",
    trainer_options=InferenceOptions,
    revision=1,
)
