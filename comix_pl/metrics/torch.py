"""Corpus BLEU and chrF, with their phonetic forms, as a torchmetrics class."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

from comix_pl.metrics.base import References, Score
from comix_pl.metrics.generation import scorers


class CorpusScores(Metric):
    """Corpus BLEU and chrF of text that arrives in batches.

    It sums n-gram counts over batches and processes, so the result does not depend on how the
    corpus was cut. The scores are `bleu`, `bleu_uncased`, `bleu_nopunct`, `phobleu`, `chrf` and
    `phochrf`, as `comix_pl.metrics.score` has them.

    Args:
        scheme: The phonetic codes that `phobleu` and `phochrf` compare: `soundex`, `hinglish`,
            or a version of that, such as `hinglish-1`.

    Example:
        >>> metric = CorpusScores()
        >>> metric.update(["kyaa tum nhi aaoge"], ["Kya tum nahi aaoge?"])
        >>> metric.update(["mera order abhi tak nhi aaya"], ["mera order abhi tak nahi aaya"])
        >>> round(metric.compute()["phobleu"].item(), 1)
        100.0
    """

    full_state_update = False
    higher_is_better = True

    def __init__(self, scheme: str = "soundex") -> None:
        super().__init__()
        self._scorers = scorers(scheme)
        for name, scorer in self._scorers.items():
            width = len(scorer.statistics([""], [""])[0])
            self.add_state(name, torch.zeros(width, dtype=torch.long), dist_reduce_fx="sum")

    def update(self, hypotheses: Sequence[str], references: References) -> None:
        """Add a batch's n-gram counts to the totals.

        Args:
            hypotheses: The texts to score.
            references: For each hypothesis, its reference or a list of references.
        """
        for name, scorer in self._scorers.items():
            rows = torch.tensor(scorer.statistics(hypotheses, references), device=self.device)
            getattr(self, name).add_(rows.sum(0))

    def compute(self) -> dict[str, Tensor]:
        """Score all the batches so far, from all processes.

        Returns:
            By name, each score from 0 to 100 as a float64 scalar.
        """
        return {
            name: torch.tensor(float(score), dtype=torch.float64)
            for name, score in self.scores().items()
        }

    def scores(self) -> dict[str, Score]:
        """Score the batches that this process has seen.

        Returns:
            By name, each score from 0 to 100 with its signature.
        """
        return {
            name: scorer.from_counts(getattr(self, name).tolist())
            for name, scorer in self._scorers.items()
        }
