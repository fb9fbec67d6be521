"""The `linear` stage: fit a classifier or a tagger on n-grams, with no transformer.

It is a chain by itself. Its method is not in `comix_pl/method/`, but in
`comix_pl/training/linear.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.options import InferenceTrainerOptions, Options, RefitOptions, fixed
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class LinearOptions(RefitOptions):
    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if not TASKS[inputs.task].has_labels:
            raise ComixError(f"the linear stage is for classifiers and taggers, not {inputs.task}")
        continues_linear_model = inputs.earlier and set(earlier) == {"linear"}
        if earlier and not continues_linear_model:
            raise ComixError("the linear stage goes on only from a linear model for the same task")
        inputs.check_labels()


@dataclass(frozen=True)
class CPUOptions(InferenceTrainerOptions):
    """The linear model is always fitted on the CPU."""

    accelerator: Literal["cpu"] = fixed("cpu")
    precision: Literal["32-true"] = fixed("32-true")


STAGE = Stage(
    package=__name__,
    module="LinearModule",
    datamodule="LinearData",
    model_options=LinearOptions,
    data_options=Options,
    uses="task",
    needs="encoder",
    is_final=True,
    has_transformer=False,
    trainer_options=CPUOptions,
    revision=3,
)
