"""The `mlm` stage: masked language modelling (MLM) for an encoder, on real code-mixed text.

It masks any word, or only words at a change of language. `comix_pl/method/mlm.py` has the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jsonargparse.typing import OpenUnitInterval

from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Names
from comix_pl.data.mixed_text import MixedText
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run
from comix_pl.training.chain.options import DataOptions, ModelOptions, option
from comix_pl.training.chain.stages import Stage

Masking = Literal["standard", "switch", "control"]
NEEDS_TAGS = (
    "code-switched MLM needs each word's language: supply --data.tagged=FILE, "
    "--data.word_lists, or --data.tagger=MODEL, fine-tuned with TASK=lid"
)


@dataclass(frozen=True)
class MixedTextOptions(DataOptions):
    """The options that this stage shares with `multitask`."""

    mask_rate: OpenUnitInterval = option(
        0.15, "The share of the words open to masking that are masked."
    )
    tagged: Names = option(
        None, "Text with a language tag on each word. By default the pair's set."
    )
    text: Names = option(
        None, "Text without tags. By default, for a pair with no tagged set, the task's own."
    )
    tagger: str | None = option(None, "A model folder, fine-tuned with TASK=lid, to tag that text.")
    word_lists: dict[str, str] | None = option(
        None, "Or else a file of words, one a line, for each language."
    )

    def mixed_text(self, inputs: Inputs) -> MixedText:
        """The code-mixed text that these options lead to."""
        return MixedText(inputs, self.tagged, self.text, self.tagger, self.word_lists)


@dataclass(frozen=True)
class MLMDataOptions(MixedTextOptions):
    masking: Masking = option(
        "standard",
        "standard masks any word, and switch only those at a change of language. control masks "
        "any word of the sentences that switch would use.",
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if self.tagger:
            task = Run.load(Path(self.tagger)).task
            if not task or TASKS[task].example is not Tokens:
                raise ComixError(f"--data.tagger must label words, but it is for {task}")
        is_tagged = not self.text and (self.tagged or inputs.sets.languages or "mix" in earlier)
        knows_languages = is_tagged or self.tagger or self.word_lists
        if self.masking != "standard" and not knows_languages:
            raise ComixError(NEEDS_TAGS)

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return {"text": self.mixed_text(inputs).key}


STAGE = Stage(
    package=__name__,
    module="MLMModule",
    datamodule="MLMData",
    model_options=ModelOptions,
    data_options=MLMDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
