from random import Random
from typing import Any

from jsonargparse.typing import ClosedUnitInterval

from comix_pl.examples import Parallel
from comix_pl.tasks.batches import Gold
from comix_pl.tasks.denoising import dkga_batch
from comix_pl.tasks.guides import Bilingual
from comix_pl.training.parallel import ParallelData


class DKGAData(ParallelData):
    """Parallel text with matrix words masked."""

    def __init__(self, mask_rate: ClosedUnitInterval = 0.4, **options: Any) -> None:
        """
        Args:
            mask_rate: The chance that a matrix word is masked, and so guided.
        """
        super().__init__(**options)
        self.mask_rate = mask_rate

    def collate(
        self, examples: list[Parallel], random: Random, share: slice
    ) -> tuple[Bilingual, Gold]:
        return dkga_batch(self.codec, examples, self.mask_rate, random, share)
