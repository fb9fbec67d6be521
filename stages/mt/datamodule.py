from random import Random

import numpy

from comix_pl.examples import Parallel
from comix_pl.models.tokenizer import Word
from comix_pl.objectives.batches import Batch, Source
from comix_pl.objectives.targets import Target
from comix_pl.training.data.base import Part
from comix_pl.training.data.batching import Integers
from comix_pl.training.data.parallel import ParallelData


class MTData(ParallelData):
    """One side of parallel text as the source, and the other as the target."""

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
        return Batch(Source.of(self.tokenizer, sources), Target.of(self.tokenizer, targets))
