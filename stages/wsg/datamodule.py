from functools import cached_property
from random import Random
from typing import Any

from jsonargparse.typing import NonNegativeFloat

from comix_pl.examples import Parallel
from comix_pl.models.codec import pieces_of
from comix_pl.tasks.switches import Switches, draw_switches
from comix_pl.text.mixers import Mixer
from comix_pl.training.datamodule import Part
from comix_pl.training.parallel import ParallelData


class WSGData(ParallelData):
    """Parallel text with matrix words drawn to switch."""

    def __init__(
        self,
        tau: NonNegativeFloat = 1.0,
        content_only: bool = False,
        align: bool = False,
        like: str | None = None,
        **options: Any,
    ) -> None:
        """
        Args:
            tau: The level of mixing. A word switches with probability tau x p(POS).
            content_only: Offer only nouns, names, verbs, adjectives and adverbs as replacements.
            align: Offer only the content words that alignment supports, with it as their prior.
            like: Real code-mixed text to learn p(POS) from: task, a name or a path.
        """
        super().__init__(**options)
        self.tau, self.content_only, self.align, self.like = tau, content_only, align, like

    @cached_property
    def mixer(self) -> Mixer:
        if self.align:
            return self.lessons.mixer
        return Mixer(self.inputs.pair, self.content_only, self.lessons.rates if self.like else None)

    def collate(self, examples: list[Parallel], random: Random, share: slice) -> Switches:
        return draw_switches(self.codec, examples, self.mixer, self.tau, random, share)

    def pieces(self, part: Part[Parallel]) -> set[int]:
        scans = part.collection.scan("english", part.indices)
        others = self.mixer.other_words(word for found in scans for word in found.vocabulary)
        return super().pieces(part) | set(pieces_of(self.codec.words(others)))
