"""Train an encoder on one intermediate task. `method/intermediate.py` has the method."""

from comix_pl.method.losses import Batch, LossOutput, head_loss
from comix_pl.models.encoder import Encoder
from comix_pl.training.module import SupervisedModule


class IntermediateModule(SupervisedModule):
    """Learns a monolingual task before the code-mixed one."""

    model: Encoder

    def compute_loss(self, batch: Batch) -> LossOutput:
        """-mean log p(label | x), over the examples of both languages alike."""
        return head_loss(self.model, batch, self.smoothing)
