"""Fit the linear model, and score it."""

from comix_pl.examples import Example
from comix_pl.prediction.model import Floats, LinearOnly
from comix_pl.training import blending
from comix_pl.training.loaders import Chunk
from comix_pl.training.module import BaseModule

from .datamodule import LinearData


class LinearModule(BaseModule):
    """A support vector machine or a CRF, on n-grams. `training/linear.py` has their losses.

    It has no weights for a Trainer to fit. As in fine-tuning, it is fitted when the test begins.
    """

    model: LinearOnly

    @property
    def data(self) -> LinearData:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def on_test_epoch_start(self) -> None:
        self.data.inputs.log_notes()
        self.model.task = self.data.inputs.task
        self.report = blending.fit_blend(self.data.task, self.data.inputs, "linear")
        self._evidence: list[Floats] = []

    def test_step(self, batch: Chunk[Example]) -> None:
        self._evidence += blending.evidence(self.data.task, batch.items)

    def on_test_epoch_end(self) -> None:
        if examples := self.data.inputs.splits.test:
            self.report |= blending.score_test_evidence(self.data.task, examples, self._evidence)
