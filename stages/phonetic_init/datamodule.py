from random import Random
from typing import Any

from jsonargparse.typing import ClosedUnitInterval, NonNegativeInt

from comix_pl.examples import Translation
from comix_pl.tasks.denoising import denoising_batch
from comix_pl.tasks.seq2seq import Batch
from comix_pl.training.datamodule import Part
from comix_pl.training.translation import TranslationData


class PhoneticInitData(TranslationData):
    """The task's text: as pairs for validation, or its code-mixed side masked for denoising."""

    def __init__(
        self, tokens: NonNegativeInt = 0, mask_rate: ClosedUnitInterval = 0.4, **options: Any
    ) -> None:
        """
        Args:
            tokens: How long to denoise once the channel is there. Fine-tune again after that.
            mask_rate: The chance that denoising masks a word, in both channels.
        """
        super().__init__(tokens=tokens, **options)
        self.mask_rate = mask_rate

    @property
    def training_text(self) -> list[str]:
        return [text for pair in self.inputs.splits.train for text in (pair.source, pair.target)]

    def parts(self) -> tuple[Part[Translation], Part[Translation]]:
        if not self.tokens:
            return super().parts()
        train, validation = (
            Part.whole([Translation(pair.target, pair.target) for pair in part.collection])
            for part in super().parts()
        )
        return train, validation

    def collate(self, examples: list[Translation], random: Random) -> Batch:
        if not self.tokens:
            return super().collate(examples, random)
        return denoising_batch(
            self.codec, [pair.target for pair in examples], self.mask_rate, random
        )
