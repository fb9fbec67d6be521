"""Train with guided attention. `method/dkga.py` has the method and its equations."""

from comix_pl.method.dkga import Bilingual, Guide, attention_map, dkga_loss
from comix_pl.method.losses import Batch, DecoderTarget, LossOutput, MaskedTarget
from comix_pl.models.model import Model
from comix_pl.text.pairs import Pair
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

from . import DKGAOptions
from .datamodule import DKGAData

_SHOWN_WORDS = 9  # the report shows attention for the sentence that is nearest to this length


class DKGAModule(StageModule):
    """Recover masked matrix words while attention is guided to compatible English ones."""

    data: DKGAData

    def __init__(self, model: Model, pair: Pair, options: DKGAOptions) -> None:
        super().__init__(model, pair, options)
        model.require("guidance", "dkga")
        self.guide = Guide(pair, options.guide, options.mode, options.transitions)

    def setup(self, stage: str) -> None:
        if self.guide.learns:
            self.guide.learn(self.data.resources.alignment)
        super().setup(stage)

    def prepare_batch(self, collated: tuple[Bilingual, DecoderTarget | MaskedTarget]) -> Batch:
        text, target = collated
        return Batch(text.source, target, guidance=self.guide(text))

    def compute_loss(self, batch: Batch) -> LossOutput:
        """-log p(matrix sentence | masked matrix sentence, English), under guided attention."""
        return dkga_loss(self.model, batch, self.vocabulary, self.smoothing)

    def teardown(self, stage: str) -> None:
        """Show what the guide does with the weights that are kept."""
        super().teardown(stage)
        samples = []
        if self.guide.kind == "learned":
            for matrix_tag, chances in self.data.resources.alignment.transitions.items():
                english = ", ".join(f"{tag} {chance:.3f}" for tag, chance in chances.items())
                samples.append({"matrix": matrix_tag, "english": english})

        validation = self.data.validation
        examples = (validation[number] for number in range(len(validation)))
        shown = min(examples, key=lambda example: abs(len(example.matrix.words) - _SHOWN_WORDS))
        attention = attention_map(self.model, self.guide, shown)
        self.report |= Report(samples=samples, attention=attention)
