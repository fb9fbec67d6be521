import logging
from random import Random
from typing import Any

from jsonargparse.typing import PositiveInt

from comix_pl.errors import ComixError
from comix_pl.text.words import sentence_key
from comix_pl.training.supervised import TaskData

from . import unlabelled

log = logging.getLogger(__name__)


class SelfTrainData(TaskData):
    """Unlabelled text. The stage trains on nothing, and validates on the task."""

    def __init__(self, text: str | None = None, most: PositiveInt = 40_000, **options: Any) -> None:
        """
        Args:
            text: A file or folder. For translation, by default the English of the parallel text.
            most: Label at most so many texts, drawn at random.
        """
        super().__init__(tokens=0, **options)
        self.text, self.most = text, most

    @property
    def set_names(self) -> list[str]:
        return [self.text] if self.text else list(self.inputs.parallel)

    def sources(self) -> list[str]:
        texts = list(filter(None, unlabelled(self.inputs, self.text)))
        splits = self.inputs.splits
        known = splits.held_out | {sentence_key(example.source) for example in splits.train}
        distinct = {sentence_key(text): text for text in texts}
        new = [text for key, text in distinct.items() if key not in known]
        if not new:
            raise ComixError("all of the text to label is in the task's data already")
        chosen = Random(self.seed).sample(new, min(self.most, len(new)))
        message = "labelling %d of %d texts; %d are repeats or in the task's data"
        log.info(message, len(chosen), len(texts), len(texts) - len(new))
        return chosen
