"""Weakly supervised generation."""

from comix_pl.chain.stages import Stage

STAGE = Stage(__name__, "WSGModule", "WSGData", uses="parallel")
