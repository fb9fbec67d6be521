from random import Random
from typing import Any

from jsonargparse.typing import ClosedUnitInterval

from comix_pl.examples import Parallel
from comix_pl.tasks.switches import Switches, draw_switches
from comix_pl.training.parallel import ParallelData


class WSGData(ParallelData):
    """Parallel text with matrix words drawn to switch."""

    def __init__(
        self, tau: ClosedUnitInterval = 1.0, content_only: bool = False, **options: Any
    ) -> None:
        """
        Args:
            tau: The level of mixing. A word switches with probability tau x p(POS).
            content_only: Offer only nouns, names, verbs, adjectives and adverbs as replacements.
        """
        super().__init__(**options)
        self.tau, self.content_only = tau, content_only

    def collate(self, examples: list[Parallel], random: Random, share: slice) -> Switches:
        return draw_switches(
            self.codec, examples, self.inputs.pair, self.tau, self.content_only, random, share
        )
