from random import Random

from comix_pl.examples import Parallel
from comix_pl.objectives.batches import Targets
from comix_pl.objectives.denoising import dkga_batch
from comix_pl.objectives.guides import Bilingual
from comix_pl.training.data.parallel import ParallelData

from .options import DKGADataOptions


class DKGAData(ParallelData):
    """Parallel text with matrix words masked."""

    options: DKGADataOptions

    @property
    def masks_words(self) -> bool:
        return True

    def collate(
        self, examples: list[Parallel], random: Random, share: slice
    ) -> tuple[Bilingual, Targets]:
        return dkga_batch(self.tokenizer, examples, self.options.mask_rate, random, share)
