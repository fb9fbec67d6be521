from collections.abc import Sequence
from random import Random
from typing import Any

from jsonargparse.typing import ClosedUnitInterval, NonNegativeInt

from comix_pl.examples import texts_of
from comix_pl.tasks.batches import Batch
from comix_pl.tasks.denoising import denoising_batch
from comix_pl.tasks.mlm import mlm_batch
from comix_pl.tasks.windows import Window, slide
from comix_pl.training.supervised import TaskData


class PhoneticInitData(TaskData):
    """The task's code-mixed text, masked. With no budget, a decoder gets the task itself."""

    def __init__(
        self, tokens: NonNegativeInt = 0, mask_rate: ClosedUnitInterval = 0.4, **options: Any
    ) -> None:
        """
        Args:
            tokens: How long to recover masked words once the channel is there.
            mask_rate: The chance that a word is masked, in both channels.
        """
        super().__init__(tokens=tokens, **options)
        self.mask_rate = mask_rate
        self.masks = bool(tokens) or not self.codec.generative

    @property
    def training_text(self) -> list[str]:
        return [text for example in self.examples[0] for text in texts_of(example)]

    def windows(self, examples: Sequence[Any]) -> list[Window]:
        if not self.masks:
            return super().windows(examples)
        mixed = slice(-1, None) if self.codec.generative else slice(None)
        texts = dict.fromkeys(text for example in examples for text in texts_of(example)[mixed])
        room = self.max_length - len(self.codec.frame.target_prefix)
        return [
            Window(window.words, window.words if self.codec.generative else None)
            for text in texts
            for window in slide(self.codec, self.codec.words(text.split()), room)
        ]

    def collate(self, examples: list[Window], random: Random, share: slice) -> Batch:
        if not self.masks:
            return super().collate(examples, random, share)
        if self.codec.generative:
            sentences = [window.words for window in examples]
            return denoising_batch(self.codec, sentences, self.mask_rate, random, share)
        return mlm_batch(self.codec, examples, self.mask_rate, random, share)
