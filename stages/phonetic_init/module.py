"""Add a phonetic channel, and train it by denoising. `method/phonetic.py` has the method."""

from comix_pl.method.dkga import dkga_loss
from comix_pl.method.losses import Batch, LossOutput
from comix_pl.method.phonetic import add_phonetic_channel
from comix_pl.models.model import Model
from comix_pl.text.pairs import Pair
from comix_pl.training.module import StageModule

from . import PhoneticOptions
from .datamodule import PhoneticInitData


class PhoneticInitModule(StageModule):
    """Add a phonetic channel that starts from the text weights, when fitting begins."""

    data: PhoneticInitData
    options: PhoneticOptions

    def __init__(self, model: Model, pair: Pair, options: PhoneticOptions) -> None:
        super().__init__(model, pair, options)
        model.require("phonetics", "phonetic")

    def setup(self, stage: str) -> None:
        data = self.data
        options = self.options
        self.model.blend = None  # so that the scores before and after are the transformer's
        if not data.tasks:
            self.model.task = None
        if stage == "fit" and not self.model.phonetic:
            self.model = data.model = add_phonetic_channel(
                self.model,
                data.training_text,
                pieces=options.pieces,
                scheme=options.scheme,
                gate=options.gate,
                gate_bias=options.gate_bias,
            )
            data.setup(stage)
        super().setup(stage)

    def compute_loss(self, batch: Batch) -> LossOutput:
        """A decoder writes the unmasked sentence. An encoder fills in both channels' masks."""
        return dkga_loss(self.model, batch, self.vocabulary, self.smoothing)
