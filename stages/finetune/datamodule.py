import logging

from comix_pl.training.translation import TranslationData

log = logging.getLogger(__name__)


class FinetuneData(TranslationData):
    """The task's sentence pairs."""

    def plan(self) -> None:
        for note in self.inputs.splits.notes:
            log.info("%s: %s", self.inputs.data, note)
        super().plan()
