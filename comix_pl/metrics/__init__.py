"""Scores from 0 to 100. `comix_pl.metrics.torch` has them as a torchmetrics class."""

from comix_pl.metrics.mixing import cmi
from comix_pl.metrics.overlap import Score, bleu, chrf, phobleu, score

__all__ = ["Score", "bleu", "chrf", "cmi", "phobleu", "score"]
