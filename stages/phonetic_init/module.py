from typing import Any

from jsonargparse.typing import PositiveInt

from comix_pl.errors import choose
from comix_pl.models.phonetic import GATE_CLOSED
from comix_pl.models.phonetic_init import add_phonetic_channel
from comix_pl.text.phonetic import SCHEMES
from comix_pl.training.datamodule import StageData
from comix_pl.training.module import Report, StageModule


class PhoneticInitModule(StageModule):
    """Add a phonetic channel that starts from the text weights; validate before and after."""

    def __init__(
        self,
        pieces: PositiveInt = 16_000,
        scheme: str = "soundex",
        gate: bool = False,
        gate_bias: float = GATE_CLOSED,
        **options: Any,
    ) -> None:
        """
        Args:
            pieces: The most phonetic pieces; never more than a quarter of the text vocabulary.
            scheme: How words become phonetic codes.
            gate: Hide the channel from the decoder or heads at first, until training opens it.
            gate_bias: What a decoder's gate first adds to the attention scores of phonetic keys.
        """
        super().__init__(**options)
        choose("phonetic scheme", scheme, SCHEMES)
        self.pieces, self.scheme, self.gate = pieces, scheme, gate
        self.gate_bias = gate_bias

    def begin(self, data: Any) -> None:
        if data.tokens or self.task != data.inputs.task:
            super().begin(data)
        self.data = data
        self.trainer.validate(self, datamodule=data, verbose=False)
        self._before = {
            name.replace("val/", "before/"): v for name, v in self.report.scores.items()
        }
        self.model = data.model = add_phonetic_channel(
            self.model, data.training_text, self.pieces, self.scheme, self.gate, self.gate_bias
        )
        data.plan()

    def assess(self) -> Report:
        return self.data.score(self.data.examples[1], beams=1) if self.task else Report()

    def conclude(self, data: StageData) -> Report:
        return Report(self._before)
