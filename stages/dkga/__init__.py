"""The `dkga` stage: domain knowledge guided attention, on parallel text.

The model restores masked matrix words while its attention is guided to English words of the same
part of speech (POS). `comix_pl/method/dkga.py` has the method.
"""

from dataclasses import dataclass
from typing import Literal

from jsonargparse.typing import ClosedUnitInterval, NonNegativeFloat

from comix_pl.training.chain.options import ModelOptions, ParallelOptions, option
from comix_pl.training.chain.stages import Stage

GuideKind = Literal["hard", "soft", "learned", "align", "none"]
GuideMode = Literal["two_step", "embeddings", "added", "mask"]


@dataclass(frozen=True)
class DKGAOptions(ModelOptions):
    guide: GuideKind = option(
        "hard",
        "Which English words a masked word may attend to. hard: those of its POS group. soft, "
        "learned: all, weighted by POS transition probabilities. align: those that it is aligned "
        "with. none: any, as a control.",
    )
    mode: GuideMode = option(
        "two_step",
        "How the guide enters the model. two_step: in every block, as in CoMix's Fig. 15. "
        "embeddings: once, in place of the mask's embedding. added: once, added to that embedding."
        " mask: as an attention mask, as in its Eq. 1-2.",
    )
    transitions: dict[str, dict[str, NonNegativeFloat]] | None = option(
        None, "For the soft guide, P(English tag | matrix tag) in place of the default."
    )


@dataclass(frozen=True)
class DKGADataOptions(ParallelOptions):
    mask_rate: ClosedUnitInterval = option(
        0.4, "The chance that a matrix word is masked, and so guided."
    )


STAGE = Stage(
    package=__name__,
    module="DKGAModule",
    datamodule="DKGAData",
    model_options=DKGAOptions,
    data_options=DKGADataOptions,
    uses="parallel",
    revision=1,
)
