"""DKGA's batches: a masked matrix sentence, followed by its English."""

from random import Random

from comix_pl.examples import Parallel
from comix_pl.method.dkga import Bilingual, dkga_batch
from comix_pl.method.losses import DecoderTarget, MaskedTarget
from comix_pl.training.parallel_data import ParallelData

from . import DKGADataOptions


class DKGAData(ParallelData):
    """Parallel text with matrix words masked."""

    options: DKGADataOptions

    @property
    def masks_words(self) -> bool:
        return True

    def collate(
        self, examples: list[Parallel], random: Random, share: slice
    ) -> tuple[Bilingual, DecoderTarget | MaskedTarget]:
        return dkga_batch(self.tokenizer, examples, self.options.mask_rate, random, share)
