"""Weakly supervised generation."""

from comix_pl.training.chain.stages import Stage

from .options import WSGDataOptions, WSGOptions

STAGE = Stage(
    __name__, "WSGModule", "WSGData", WSGOptions, WSGDataOptions, uses="parallel", revision=1
)
