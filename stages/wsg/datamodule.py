"""WSG's batches: sentence pairs, with the matrix words that are drawn to switch."""

from functools import cached_property
from random import Random

from comix_pl.examples import Parallel
from comix_pl.method.wsg import Switches, draw_switches
from comix_pl.prediction.tokenizer import ids_of
from comix_pl.text.mixing.mixers import Mixer
from comix_pl.training.datamodule import Part
from comix_pl.training.parallel_data import ParallelData

from . import WSGDataOptions


class WSGData(ParallelData):
    """Parallel text with matrix words drawn to switch."""

    options: WSGDataOptions

    @cached_property
    def mixer(self) -> Mixer:
        """What draws the words to switch, and offers English words in their place."""
        if self.options.align:
            return self.resources.mixer
        rates = self.resources.rates if self.options.like else None
        return Mixer(self.inputs.pair, self.options.content_only, rates)

    def collate(self, examples: list[Parallel], random: Random, share: slice) -> Switches:
        return draw_switches(self.tokenizer, examples, self.mixer, self.options.tau, random, share)

    def token_ids(self, part: Part[Parallel]) -> set[int]:
        """The text's tokens, and those of the other words that the mixer may put in."""
        scans = part.collection.scan("english", part.indices)
        english_words = (word for sentences in scans for word in sentences.vocabulary)
        other_words = self.mixer.other_words(english_words)
        return super().token_ids(part) | set(ids_of(self.tokenizer.words(other_words)))
