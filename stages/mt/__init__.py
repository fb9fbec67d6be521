"""The `mt` stage: plain translation between English and the romanized matrix language.

It trains on parallel text, in the task's direction. Its method is no more than `decoder_loss`, in
`comix_pl/method/losses.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from jsonargparse.typing import PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.options import ModelOptions, ParallelOptions, option
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class MTDataOptions(ParallelOptions):
    mixed: bool = option(
        False,
        "Make the matrix side code-mixed: replace a word by its aligned English word as often as "
        "the task's translations keep that word.",
    )

    common_words: PositiveInt | None = option(
        None,
        "With mixed, from English: a target has only so many of the commonest matrix words, and "
        "those that the task's translations repeat. Others are replaced, or their pair left out.",
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        super().check(inputs, earlier)
        if self.mixed and not TASKS[inputs.task].is_parallel:
            raise ComixError("--data.mixed is for translation, whose pairs show what is kept")

    def reads(self, inputs: Inputs) -> dict[str, str]:
        task = {"task": inputs.hashes("task")["train"]} if self.mixed else {}
        return super().reads(inputs) | task | {"direction": inputs.pair.direction}


STAGE = Stage(
    package=__name__,
    module="MTModule",
    datamodule="MTData",
    model_options=ModelOptions,
    data_options=MTDataOptions,
    uses="parallel",
    needs="generation",
    has_direction=True,
    revision=2,
)
