"""Train a model to translate parallel text. `method/losses.py` has the loss."""

from comix_pl.method.losses import Batch, LossOutput, decoder_loss
from comix_pl.models.generator import Generator
from comix_pl.training.module import StageModule


class MTModule(StageModule):
    """Translates one side of a sentence pair, x, into the other, y, in the task's direction."""

    model: Generator

    def compute_loss(self, batch: Batch) -> LossOutput:
        """-mean_t log p(y_t | y_<t, x)"""
        return decoder_loss(self.model, batch, self.vocabulary, self.smoothing)
