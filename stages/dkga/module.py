from typing import Any

from comix_pl.objectives.attention import attention_map
from comix_pl.objectives.batches import Batch, Targets
from comix_pl.objectives.guides import Bilingual, Guide
from comix_pl.pairs import Pair
from comix_pl.reports.details import Details
from comix_pl.training.module import Report, StageModule

from .options import DKGAOptions

_SHOWN_WORDS = 9


class DKGAModule(StageModule):
    """Recover masked matrix words while attention is guided to compatible English ones."""

    def __init__(self, model: Any, pair: Pair, options: DKGAOptions) -> None:
        super().__init__(model, pair, options)
        self.guide = Guide(pair, options.guide, options.mode, options.transitions)

    def begin(self, data: Any) -> None:
        super().begin(data)
        if self.guide.learns:
            self.guide.learn(data.resources.alignment)

    def conclude(self, data: Any) -> Report:
        table = data.resources.alignment.transitions if self.guide.kind == "learned" else {}
        samples = [
            {"matrix": tag, "english": ", ".join(f"{other} {p:.3f}" for other, p in row.items())}
            for tag, row in table.items()
        ]
        examples = (data.validation[number] for number in range(len(data.validation)))
        shown = min(examples, key=lambda example: abs(len(example.matrix.words) - _SHOWN_WORDS))
        details = Details(attention=attention_map(self.model, self.guide, shown))
        return Report(samples=samples, details=details)

    def objective(self, batch: tuple[Bilingual, Targets]) -> Batch:
        text, target = batch
        return Batch(text.source, target, self.guide(text))
