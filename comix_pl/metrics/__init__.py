"""Scores from 0 to 100. `comix_pl.metrics.torch` has BLEU and chrF as a torchmetrics class."""

from comix_pl.metrics.base import Score
from comix_pl.metrics.generation.overlap import bleu, chrf, phobleu
from comix_pl.metrics.generation.scores import score
from comix_pl.metrics.generation.similarity import phosim
from comix_pl.metrics.mixing import cmi

__all__ = ["Score", "bleu", "chrf", "cmi", "phobleu", "phosim", "score"]
