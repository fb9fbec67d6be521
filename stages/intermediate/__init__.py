"""The `intermediate` stage: train an encoder on a monolingual task before the code-mixed one.

The task's examples are in English, in the romanized matrix language, or in both.
`comix_pl/method/intermediate.py` has the method.
"""

from dataclasses import dataclass

from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Intermediate, Languages, Names, Sides, nearest_task
from comix_pl.training.chain.options import DataOptions, ModelOptions, option
from comix_pl.training.chain.stages import Stage


@dataclass(frozen=True)
class BilingualOptions(DataOptions):
    """The options that this stage shares with `multitask`."""

    translator: str | None = option(
        None, "A translation model that makes the matrix side out of the English one."
    )
    reduce: bool = option(True, "Bring three-class NLI down to the two classes of the target task.")


@dataclass(frozen=True)
class IntermediateDataOptions(BilingualOptions):
    task: Intermediate | None = option(
        None,
        "The intermediate task. By default the target task if that is nli, qa or sentiment, and "
        "otherwise nli.",
    )
    languages: Languages = option(
        "bilingual",
        "bilingual makes each batch half and half; sequential is English, then matrix.",
    )
    english: Names = option(
        None, "The English side: catalogue names or paths, in place of the pair's."
    )
    matrix: Names = option(
        None, "The same for the matrix side, in native script or already romanized."
    )

    def sides(self, inputs: Inputs) -> Sides:
        """The English and matrix sets that these options lead to."""
        task = self.task or nearest_task(inputs)
        return Sides(
            inputs,
            task,
            languages=self.languages,
            english=self.english,
            matrix=self.matrix,
            translator=self.translator,
        )

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return {"intermediate": self.sides(inputs).key}


STAGE = Stage(
    package=__name__,
    module="IntermediateModule",
    datamodule="IntermediateData",
    model_options=ModelOptions,
    data_options=IntermediateDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
