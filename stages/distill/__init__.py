"""The `distill` stage: give romanized and mixed sentences the embeddings of their English.

It reads no task data, so it is made once for all jobs. `method/distillation.py` has the method.
"""

from dataclasses import dataclass

from jsonargparse.typing import ClosedUnitInterval, PositiveInt

from comix_pl.training.chain.options import DataOptions, ModelOptions, fixed, option
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class DistillOptions(ModelOptions):
    student_layers: PositiveInt | None = option(
        None, "The student keeps only so many evenly spaced layers. The teacher has them all."
    )
    label_smoothing: float = fixed(0.0)
    other_rows: int = fixed(0)


@dataclass(frozen=True)
class DistillDataOptions(DataOptions):
    english_share: ClosedUnitInterval = option(
        0.5, "The share of the pairs whose English is trained on too, so that it is not forgotten."
    )


STAGE = Stage(
    package=__name__,
    module="DistillModule",
    datamodule="DistillData",
    model_options=DistillOptions,
    data_options=DistillDataOptions,
    uses="shared",
    needs="encoder",
)
