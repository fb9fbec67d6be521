"""The `wsg` stage: weakly supervised generation, on parallel text.

The model replaces some matrix words with words of the English sentence, and trains on the
code-mixed result. `comix_pl/method/wsg.py` has the method.
"""

from dataclasses import dataclass

from jsonargparse.typing import ClosedUnitInterval, NonNegativeFloat

from comix_pl.training.chain.options import ModelOptions, ParallelOptions, option
from comix_pl.training.chain.stages import Stage

from ..dkga import GuideKind, GuideMode


@dataclass(frozen=True)
class WSGOptions(ModelOptions):
    guide: GuideKind = option("hard", "For the words drawn to switch: any of DKGA's guides.")
    mode: GuideMode = option("two_step", "Any of DKGA's modes.")
    use_once: bool = option(False, "Let an English word replace at most one word of its sentence.")
    label_smoothing: ClosedUnitInterval = option(0.0, "None by default, as in CoMix.")


@dataclass(frozen=True)
class WSGDataOptions(ParallelOptions):
    tau: NonNegativeFloat = option(
        1.0, "The level of mixing. A word switches with probability tau x p(POS)."
    )
    content_only: bool = option(
        False, "Offer only nouns, names, verbs, adjectives and adverbs as replacements."
    )
    align: bool = option(
        False, "Offer only the content words that alignment supports, with it as their prior."
    )
    like: str | None = option(
        None, "Real code-mixed text to learn p(POS) from: task, a name or a path."
    )


STAGE = Stage(
    package=__name__,
    module="WSGModule",
    datamodule="WSGData",
    model_options=WSGOptions,
    data_options=WSGDataOptions,
    uses="parallel",
    revision=1,
)
