"""Weakly supervised generation."""

from comix_pl.chain.stages import Stage
from comix_pl.corpora.aligning import reads

STAGE = Stage(__name__, "WSGModule", "WSGData", "parallel", reads)
