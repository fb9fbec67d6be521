"""The sentence pairs that the mix stage makes code-mixed."""

from functools import cached_property
from random import Random

from comix_pl.examples import Parallel
from comix_pl.formats.examples.bitext import text_of
from comix_pl.method.wsg import ranks_words
from comix_pl.training.loaders import Loader, chunks, stream_loader

from ..wsg.datamodule import WSGData
from . import MixDataOptions


class MixData(WSGData):
    """Parallel text to mix. The stage trains on nothing, and validates as WSG does."""

    options: MixDataOptions

    def val_dataloader(self) -> list[Loader]:
        return super().val_dataloader() if ranks_words(self.model) else []

    def predict_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self.pairs))

    @cached_property
    def pairs(self) -> list[tuple[str, Parallel]]:
        """A random choice of the training pairs, each after its English as it was typed."""
        train, _ = self.parts()
        count = min(self.options.most, len(train))
        chosen = set(Random(self.seed).sample(train.indices.tolist(), count))
        rows = (row for corpus in self.inputs.preparations for row in corpus.rows())
        return [
            (text_of(english), train.collection[number])
            for number, (english, _) in enumerate(rows)
            if number in chosen
        ]
