"""Label text with a fine-tuned model, and keep the outputs that it is sure of."""

import logging

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.method.losses import Batch, LossOutput, task_loss
from comix_pl.models.model import Model
from comix_pl.text.pairs import Pair
from comix_pl.training.chain.options import ModelOptions, Options
from comix_pl.training.loaders import Chunk
from comix_pl.training.module import StageModule
from comix_pl.training.processes import map_across_processes
from comix_pl.training.scoring import Report, evenly_spaced

from .datamodule import SelfTrainData

log = logging.getLogger(__name__)


class SelfTrainModule(StageModule):
    """Label text with a fine-tuned model, and hand both on. The weights do not change."""

    data: SelfTrainData

    def __init__(self, model: Model, pair: Pair, options: Options) -> None:
        super().__init__(model, pair, ModelOptions())

    def compute_loss(self, batch: Batch) -> LossOutput:
        """Fine-tuning's loss, for validation alone."""
        return task_loss(self.model, batch, self.vocabulary)

    def on_predict_start(self) -> None:
        if self.model.task != self.data.task_name:
            raise ComixError(f"selftrain must follow a finetune step for {self.data.task_name}")
        self._labelled: list[Translation] = []

    def predict_step(self, batch: Chunk[str]) -> list[str]:
        """An output for each text, which is empty where a classifier is not sure enough."""
        outputs = []
        for outcome in map_across_processes(self.data.task.explain, batch.items):
            confidence = outcome.confidence
            is_sure = confidence is None or confidence >= self.data.options.confidence
            outputs.append(outcome.prediction if is_sure else "")
        self._labelled += map(Translation, batch.items, outputs)
        return outputs

    def on_predict_epoch_end(self) -> None:
        pairs = [pair for pair in self._labelled if pair.target]
        if empty := len(self._labelled) - len(pairs):
            log.warning("%d texts got an empty or unsure output, and are left out", empty)
        self.generated += pairs
        samples = [{"source": pair.source, "output": pair.target} for pair in evenly_spaced(pairs)]
        self.report |= Report({"made/examples": len(pairs)}, samples=samples)
