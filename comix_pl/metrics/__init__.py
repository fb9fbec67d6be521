"""Scores from 0 to 100. `comix_pl.metrics.torch` has BLEU and chrF as a torchmetrics class."""

from comix_pl.metrics.base import Score
from comix_pl.metrics.generation import bleu, chrf, phobleu, phosim, score
from comix_pl.metrics.mixing import cmi

__all__ = ["Score", "bleu", "chrf", "cmi", "phobleu", "phosim", "score"]
