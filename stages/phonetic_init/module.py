from typing import Any

from comix_pl.models.phonetic.initialise import add_phonetic_channel
from comix_pl.training.data.base import StageData
from comix_pl.training.module import Report, StageModule

from .options import PhoneticOptions


class PhoneticInitModule(StageModule):
    """Add a phonetic channel that starts from the text weights; validate before and after."""

    options: PhoneticOptions

    def begin(self, data: Any) -> None:
        if data.tokens or self.task != data.inputs.task:
            super().begin(data)
        self.data = data
        self.trainer.validate(self, datamodule=data, verbose=False)
        self._before = {
            name.replace("val/", "before/"): v for name, v in self.report.scores.items()
        }
        own = self.options
        self.model = data.model = add_phonetic_channel(
            self.model, data.training_text, own.pieces, own.scheme, own.gate, own.gate_bias
        )
        data.plan()

    def assess(self) -> Report:
        return self.data.score(self.data.examples[1], beams=1) if self.task else Report()

    def conclude(self, data: StageData) -> Report:
        return Report(self._before)
