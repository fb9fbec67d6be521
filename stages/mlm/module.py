"""Train an encoder by masked language modelling. `method/mlm.py` has the method."""

from comix_pl.method.losses import Batch, LossOutput, masked_word_loss
from comix_pl.models.encoder import Encoder
from comix_pl.training.module import StageModule


class MLMModule(StageModule):
    """Recovers the masked words of code-mixed text."""

    model: Encoder

    def compute_loss(self, batch: Batch) -> LossOutput:
        """-mean_i log p(x_i | noised x), over the masked pieces i."""
        return masked_word_loss(self.model, batch, self.vocabulary, self.smoothing)
