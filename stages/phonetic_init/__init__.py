"""Add and initialise the phonetic channel."""

from comix_pl.training.chain.stages import Stage

from .options import PhoneticDataOptions, PhoneticOptions

STAGE = Stage(
    __name__,
    "PhoneticInitModule",
    "PhoneticInitData",
    PhoneticOptions,
    PhoneticDataOptions,
    uses="task",
    once=True,
    validates_parent=True,
    revision=1,
)
