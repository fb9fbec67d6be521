from random import Random
from typing import Any

from jsonargparse.typing import NonNegativeFloat, PositiveInt

from comix_pl.corpora.bitext import text_of
from comix_pl.examples import Parallel

from ..wsg.datamodule import WSGData


class MixData(WSGData):
    """Parallel text to mix. The stage trains on nothing, and validates as WSG does."""

    def __init__(
        self,
        cmi: NonNegativeFloat | None = None,
        variants: PositiveInt = 1,
        most: PositiveInt = 40_000,
        **options: Any,
    ) -> None:
        """
        Args:
            cmi: Use the tau that gives this Code-Mixing Index.
            variants: Draws for each pair. Those that come out the same are kept once.
            most: Mix at most so many pairs, drawn at random.
        """
        super().__init__(tokens=0, align=True, **options)
        self.cmi, self.variants, self.most = cmi, variants, most

    def pairs(self) -> list[tuple[str, Parallel]]:
        """Each with its English as it was typed."""
        train = self.parts()[0]
        chosen = set(Random(self.seed).sample(train.indices.tolist(), min(self.most, len(train))))
        rows = enumerate(row for corpus in self.inputs.preparations for row in corpus.rows())
        return [(text_of(row[0]), train.collection[n]) for n, row in rows if n in chosen]
