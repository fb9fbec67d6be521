from typing import Any

from jsonargparse.typing import NonNegativeFloat

from comix_pl.models.guidance import Mode
from comix_pl.tasks.batches import Batch, Gold
from comix_pl.tasks.guides import Bilingual, Guide, Kind
from comix_pl.training.module import StageModule


class DKGAModule(StageModule):
    """Recover masked matrix words while attention is guided to compatible English ones."""

    def __init__(
        self,
        guide: Kind = "hard",
        mode: Mode = "two_step",
        transitions: dict[str, dict[str, NonNegativeFloat]] | None = None,
        **options: Any,
    ) -> None:
        """
        Args:
            guide: hard POS groups, soft POS transition probabilities, or none (the control).
            mode: two_step (Fig. 15 of CoMix) or mask (its Eq. 1-2).
            transitions: For the soft guide, P(English tag | matrix tag) in place of the default.
        """
        super().__init__(**options)
        self.guide = Guide(self.pair, guide, mode, transitions)

    def objective(self, batch: tuple[Bilingual, Gold]) -> Batch:
        text, target = batch
        return Batch(text.source, target, self.guide(text))
