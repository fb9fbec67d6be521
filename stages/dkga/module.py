from typing import Any

from jsonargparse.typing import NonNegativeFloat

from comix_pl.models.guidance import Mode
from comix_pl.reports.details import Details
from comix_pl.tasks.attention import attention_map
from comix_pl.tasks.batches import Batch, Gold
from comix_pl.tasks.guides import Bilingual, Guide, Kind
from comix_pl.training.module import Report, StageModule

_SHOWN_WORDS = 9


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
            guide: hard POS groups; POS transition probabilities, soft by rule or learned from word
                alignment; align, that alignment itself; or none (the control).
            mode: two_step (Fig. 15 of CoMix) or mask (its Eq. 1-2).
            transitions: For the soft guide, P(English tag | matrix tag) in place of the default.
        """
        super().__init__(**options)
        self.guide = Guide(self.pair, guide, mode, transitions)

    def begin(self, data: Any) -> None:
        super().begin(data)
        if self.guide.learns:
            self.guide.learn(data.lessons.alignment)

    def conclude(self, data: Any) -> Report:
        table = data.lessons.alignment.transitions if self.guide.kind == "learned" else {}
        samples = [
            {"matrix": tag, "english": ", ".join(f"{other} {p:.3f}" for other, p in row.items())}
            for tag, row in table.items()
        ]
        examples = (data.validation[number] for number in range(len(data.validation)))
        shown = min(examples, key=lambda example: abs(len(example.matrix.words) - _SHOWN_WORDS))
        details = Details(attention=attention_map(self.model, self.guide, shown))
        return Report(samples=samples, details=details)

    def objective(self, batch: tuple[Bilingual, Gold]) -> Batch:
        text, target = batch
        return Batch(text.source, target, self.guide(text))
