"""The unlabelled text that self-training labels."""

import logging
from random import Random

from comix_pl.data.splits import text_keys_of
from comix_pl.errors import ComixError
from comix_pl.text.words import sentence_key, text_keys
from comix_pl.training.loaders import Loader, chunks, stream_loader
from comix_pl.training.task_data import TaskData

from . import SelfTrainDataOptions

log = logging.getLogger(__name__)


class SelfTrainData(TaskData):
    """Unlabelled text. The stage trains on nothing, and validates on the task."""

    options: SelfTrainDataOptions

    @property
    def set_names(self) -> list[str]:
        name = self.options.text or self.inputs.unlabelled
        return [name] if name else list(self.inputs.parallel)

    def predict_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self._texts_to_label()))

    def _texts_to_label(self) -> list[str]:
        """A random choice of the texts that are neither repeats nor in the task's data."""
        texts = self.options.unlabelled(self.inputs)
        splits = self.inputs.splits
        known = splits.held_out | {key for example in splits.train for key in text_keys_of(example)}
        distinct = {sentence_key(text): text for text in texts}
        new = [text for text in distinct.values() if known.isdisjoint(text_keys(text))]
        if not new:
            raise ComixError("all of the text to label is in the task's data already")
        chosen = Random(self.seed).sample(new, min(self.options.most, len(new)))
        message = "labelling %d of %d texts; %d are repeats or in the task's data"
        log.info(message, len(chosen), len(texts), len(texts) - len(new))
        return chosen
