"""Fit the linear model alone, with no transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.options import InferenceOptions, Options, RefitOptions, fixed
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class LinearOptions(RefitOptions):
    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if not TASKS[inputs.task].has_labels:
            raise ComixError(f"the linear stage is for classifiers and taggers, not {inputs.task}")
        if earlier and not (inputs.earlier and set(earlier) == {"linear"}):
            raise ComixError("the linear stage goes on only from a linear model for the same task")
        inputs.check_labels()


@dataclass(frozen=True)
class OnCPU(InferenceOptions):
    accelerator: Literal["cpu"] = fixed("cpu")
    precision: Literal["32-true"] = fixed("32-true")


STAGE = Stage(
    __name__,
    "LinearModule",
    "LinearData",
    LinearOptions,
    Options,
    uses="task",
    needs="encoder",
    is_final=True,
    has_transformer=False,
    trainer_options=OnCPU,
    revision=2,
)
