from collections.abc import Sequence
from dataclasses import dataclass

from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.settings import Options
from comix_pl.corpora.checks import check_labels
from comix_pl.errors import ComixError
from comix_pl.tasks.table import TASKS


@dataclass(frozen=True)
class LinearOptions(Options):
    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if not TASKS[inputs.task].has_labels:
            raise ComixError(f"the linear stage is for classifiers and taggers, not {inputs.task}")
        if earlier:
            raise ComixError("the linear stage starts from no model, so no step can come before it")
        check_labels(inputs.splits.train + inputs.splits.validation, inputs.data)
