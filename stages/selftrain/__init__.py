"""The `selftrain` stage: label text with the model so far, for the next fine-tuning to learn from.

It trains nothing. It has no file in `comix_pl/method/`, since `module.py` is the whole method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from jsonargparse.typing import ClosedUnitInterval, PositiveInt

from comix_pl.data.datasets import locate
from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, Translation
from comix_pl.formats.examples.bitext import text_of
from comix_pl.formats.examples.texts import read_texts
from comix_pl.hashing import digest
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.options import (
    InferenceTrainerOptions,
    Options,
    UntrainedDataOptions,
    option,
)
from comix_pl.training.chain.stages import Stage

# These stages may come between fine-tuning and this one.
_PASSED_OVER = ("phonetic", "mix", "selftrain")


@dataclass(frozen=True)
class SelfTrainDataOptions(UntrainedDataOptions):
    text: str | None = option(
        None,
        "A file or folder. By default --unlabelled, or for translation the English of the parallel "
        "text.",
    )
    most: PositiveInt = option(40_000, "Label at most so many texts, drawn at random.")
    confidence: ClosedUnitInterval = option(0.9, "A classifier's less likely labels are left out.")

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if type(inputs.splits.train[0]) not in (Translation, Labelled):
            advice = ", so leave out UNLABELLED (--unlabelled)" if inputs.unlabelled else ""
            raise ComixError(
                f"selftrain is for generation, and for classifying a text with one label{advice}"
            )
        trained = [name for name in earlier if name not in _PASSED_OVER]
        if trained[-1:] != ["finetune"]:
            raise ComixError(f"selftrain must follow a finetune step for {inputs.task}")

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return {"text": digest(self.unlabelled(inputs))}

    def unlabelled(self, inputs: Inputs) -> list[str]:
        """The texts to label: those that `text` names, or else the parallel text's English."""
        if name := self.text or inputs.unlabelled:
            located = locate(name, None, inputs.store, inputs.data_reading.without_flags())
            texts = [
                text for source in located.sources for text in read_texts(source, located.reading)
            ]
            if not texts:
                raise ComixError(f"{name} has no text to label")
            return texts
        if not TASKS[inputs.task].is_parallel or inputs.pair.writes_english:
            raise ComixError(
                "name the texts to label: UNLABELLED=FILE or --selftrain.data.text=FILE"
            )
        return [text_of(english) for corpus in inputs.preparations for english, _ in corpus.rows()]


STAGE = Stage(
    package=__name__,
    module="SelfTrainModule",
    datamodule="SelfTrainData",
    model_options=Options,
    data_options=SelfTrainDataOptions,
    uses="task",
    trainer_options=InferenceTrainerOptions,
    revision=1,
)
