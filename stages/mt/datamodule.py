from dataclasses import replace
from functools import cached_property
from random import Random

import numpy

from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.batching import Integers
from comix_pl.examples import Parallel
from comix_pl.method.losses import Batch, DecoderTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tokenizer import Word
from comix_pl.text.mixing.rates import KeptWords
from comix_pl.training.datamodule import Part
from comix_pl.training.parallel_data import ParallelData

from . import MTDataOptions


class MTData(ParallelData):
    """One side of parallel text as the source, and the other as the target."""

    options: MTDataOptions

    def parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        return self._mixed if self.options.mixed else super().parts()

    @cached_property
    def _mixed(self) -> tuple[Part[Parallel], Part[Parallel]]:
        """Each pair is mixed once, and the same whatever the seed."""
        resources, random = self.resources, Random(0)
        kept = KeptWords(self.inputs.mixed_texts, (pair.english for pair in resources.pairs))

        def mixed(part: Part[Parallel]) -> Part[Parallel]:
            pairs = (part[number] for number in range(len(part)))
            corpus = PreparedCorpus.of(
                replace(pair, matrix=resources.mixer.mix(pair, kept, random)) for pair in pairs
            )
            return Part(corpus, self.without_held_out(corpus))

        train, validation = self._parts
        return mixed(train), mixed(validation)

    @property
    def _direction(self) -> tuple[str, str]:
        return ("matrix", "english") if self.inputs.pair.writes_english else ("english", "matrix")

    def sides(self, example: Parallel) -> tuple[list[Word], list[Word]]:
        source, target = (getattr(example, side).words for side in self._direction)
        return self.tokenizer.words(source), self.tokenizer.words(target)

    def sizes(self, part: Part[Parallel]) -> Integers:
        source, target = (self.side_lengths(part, side) for side in self._direction)
        return numpy.stack(
            [*source + numpy.array(self.tokenizer.lengths([]))[:, None], target[0]], 1
        )

    def collate(self, examples: list[Parallel], random: Random, share: slice) -> Batch:
        sources, targets = zip(*map(self.sides, examples[share]), strict=True)
        return Batch(Source.of(self.tokenizer, sources), DecoderTarget.of(self.tokenizer, targets))
