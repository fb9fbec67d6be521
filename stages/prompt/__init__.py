"""Prompt a decoder-only model with a few solved examples, and train nothing."""

from comix_pl.training.chain.options import InferenceOptions
from comix_pl.training.chain.stages import Stage

from .options import PromptDataOptions, PromptOptions

STAGE = Stage(
    __name__,
    "PromptModule",
    "PromptData",
    PromptOptions,
    PromptDataOptions,
    uses="task",
    is_final=True,
    trainer_options=InferenceOptions,
)
