"""Add and initialise the phonetic channel."""

from comix_pl.chain.stages import Stage

STAGE = Stage(__name__, "PhoneticInitModule", "PhoneticInitData", uses="task", once=True)
