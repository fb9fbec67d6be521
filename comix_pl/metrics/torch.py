"""The corpus scores as a torchmetrics class."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

from comix_pl.metrics.base import References, Score
from comix_pl.metrics.generation import scorers


class CorpusScores(Metric):
    """Sums n-gram counts over batches, so the result does not depend on how they were cut."""

    full_state_update = False
    higher_is_better = True

    def __init__(self, scheme: str = "soundex") -> None:
        super().__init__()
        self._scorers = scorers(scheme)
        for name, scorer in self._scorers.items():
            width = len(scorer.statistics([""], [""])[0])
            self.add_state(name, torch.zeros(width, dtype=torch.long), dist_reduce_fx="sum")

    def update(self, hypotheses: Sequence[str], references: References) -> None:
        for name, scorer in self._scorers.items():
            rows = torch.tensor(scorer.statistics(hypotheses, references), device=self.device)
            getattr(self, name).add_(rows.sum(0))

    def compute(self) -> dict[str, Tensor]:
        return {
            name: torch.tensor(float(s), dtype=torch.float64) for name, s in self.scores().items()
        }

    def scores(self) -> dict[str, Score]:
        """This process's scores, with their signatures."""
        return {
            name: scorer.from_counts(getattr(self, name).tolist())
            for name, scorer in self._scorers.items()
        }
