"""Train an encoder on several intermediate tasks. `method/intermediate.py` has the method."""

from comix_pl.method.losses import Batch, LossOutput, head_loss, masked_word_loss
from comix_pl.models.encoder import Encoder
from comix_pl.training.module import SupervisedModule

from . import MLM


class MultitaskModule(SupervisedModule):
    """Trains one encoder, with a head for each task."""

    model: Encoder

    def compute_loss(self, batch: Batch) -> LossOutput:
        """The loss of the one task that the batch was drawn from."""
        if batch.task == MLM:
            return masked_word_loss(self.model, batch, self.vocabulary, self.smoothing)
        return head_loss(self.model, batch, self.smoothing)
