from dataclasses import dataclass
from typing import Literal

from jsonargparse.typing import ClosedUnitInterval, NonNegativeFloat

from comix_pl.chain.settings import ModelOptions, ParallelOptions, option

GuideKind = Literal["hard", "soft", "learned", "align", "none"]
GuideMode = Literal["two_step", "embeddings", "added", "mask"]


@dataclass(frozen=True)
class DKGAOptions(ModelOptions):
    guide: GuideKind = option(
        "hard",
        "hard POS groups; POS transition probabilities, soft by rule or learned from word "
        "alignment; align, that alignment itself; or none (the control).",
    )
    mode: GuideMode = option(
        "two_step",
        "two_step (Fig. 15 of CoMix) mixes in each block; embeddings once, in place of the word's "
        "own; added once, beside it; mask is its Eq. 1-2.",
    )
    transitions: dict[str, dict[str, NonNegativeFloat]] | None = option(
        None, "For the soft guide, P(English tag | matrix tag) in place of the default."
    )


@dataclass(frozen=True)
class DKGADataOptions(ParallelOptions):
    mask_rate: ClosedUnitInterval = option(
        0.4, "The chance that a matrix word is masked, and so guided."
    )
