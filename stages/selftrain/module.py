import logging
from typing import Any

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.training.distributed.processes import divided
from comix_pl.training.module import Report, StageModule

log = logging.getLogger(__name__)


class SelfTrainModule(StageModule):
    """Label text with a fine-tuned model, and hand both on. The weights do not change."""

    def begin(self, data: Any) -> None:
        if self.task != data.inputs.task:
            raise ComixError(f"selftrain must follow a finetune step for {data.inputs.task}")

    def conclude(self, data: Any) -> Report:
        sources = data.sources()
        pairs = map(Translation, sources, divided(data.task.predict, sources))
        made = [pair for pair in pairs if pair.target]
        if empty := len(sources) - len(made):
            log.warning("%d texts got an empty output and are left out", empty)
        self.made += made
        samples = [{"source": pair.source, "output": pair.target} for pair in made[:12]]
        return Report({"made/examples": len(made)}, samples=samples)
