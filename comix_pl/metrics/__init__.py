"""Scores from 0 to 100. `comix_pl.metrics.torch` has BLEU and chrF as a torchmetrics class."""

from comix_pl.metrics.base import Score
from comix_pl.metrics.generation import score
from comix_pl.metrics.mixing import cmi
from comix_pl.metrics.overlap import bleu, chrf, phobleu
from comix_pl.metrics.similarity import phosim

__all__ = ["Score", "bleu", "chrf", "cmi", "phobleu", "phosim", "score"]
