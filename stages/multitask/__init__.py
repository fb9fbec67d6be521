"""Intermediate-task training on several tasks at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from jsonargparse.typing import PositiveFloat, PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Intermediate, Names, nearest_task
from comix_pl.errors import ComixError, choose
from comix_pl.training.chain.options import ModelOptions, option
from comix_pl.training.chain.stages import Stage

from ..intermediate import BilingualOptions, IntermediateDataOptions
from ..mlm import Masking, MixedTextOptions, MLMDataOptions

MLM = "mlm"
Member = IntermediateDataOptions | MLMDataOptions


@dataclass(frozen=True)
class MultitaskDataOptions(BilingualOptions, MixedTextOptions):
    tasks: list[Intermediate] | None = option(
        None,
        "The intermediate tasks. By default nli and qa; or with MLM, the one that the intermediate"
        " stage would take.",
    )
    masking: Masking | None = option(
        None, "Add MLM as a task, called mlm. The choices are the mlm stage's."
    )
    cap: PositiveInt | None = option(
        None, "Count a task as having at most this many examples when drawing batches."
    )
    temperature: PositiveFloat = option(
        1.0, "Above 1, the draw is more even than the tasks' sizes."
    )
    shares: dict[str, PositiveFloat] | None = option(
        None, "Fixed weights by task, in place of that draw."
    )
    batch_sizes: dict[str, PositiveInt] | None = option(
        None, "By task, in place of batch_size or batch_tokens."
    )
    max_lengths: dict[str, PositiveInt] | None = option(None, "By task, in place of max_length.")
    languages: Literal["bilingual", "english", "matrix"] = option(
        "bilingual", "As in the intermediate stage."
    )
    english: dict[str, Names] | str | None = option(
        None, "As in the intermediate stage; for several tasks, by task: {nli: NAME, qa: NAME}."
    )
    matrix: dict[str, Names] | str | None = option(None, "The same for the matrix side.")

    def members(self, inputs: Inputs) -> dict[str, Member]:
        """Each task's options, as its own stage would have them."""
        tasks = dict.fromkeys(
            self.tasks or ([nearest_task(inputs)] if self.masking else ["nli", "qa"])
        )

        def member(task: str, options: Any, /, **own: Any) -> Any:
            shared = {f.name: getattr(self, f.name) for f in fields(options) if f.name not in own}
            shared["batch_size"] = (self.batch_sizes or {}).get(task, self.batch_size)
            shared["max_length"] = (self.max_lengths or {}).get(task, self.max_length)
            return options(**shared, **own)

        def names(side: str, task: str) -> Names:
            given = getattr(self, side)
            if isinstance(given, str) and len(tasks) > 1:
                example = f"--multitask.data.{side}='{{{task}: {given}}}'"
                raise ComixError(f"the step has {' and '.join(tasks)}; say which, as in {example}")
            return given.get(task) if isinstance(given, dict) else given

        members = {
            task: member(
                task,
                IntermediateDataOptions,
                task=task,
                english=names("english", task),
                matrix=names("matrix", task),
            )
            for task in tasks
        }
        return members | ({MLM: member(MLM, MLMDataOptions)} if self.masking else {})

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        members = self.members(inputs)
        for by_task in (self.batch_sizes, self.max_lengths, self.english, self.matrix):
            for task in by_task if isinstance(by_task, dict) else ():
                choose("task", task, dict.fromkeys([*get_args(Intermediate), MLM]))
        if self.shares and self.shares.keys() != members.keys():
            raise ComixError(f"--data.shares needs a weight for each of: {', '.join(members)}")
        for member in members.values():
            member.check(inputs, earlier)

    def reads(self, inputs: Inputs) -> dict[str, str]:
        members = self.members(inputs).items()
        return {task: key for task, own in members for key in own.reads(inputs).values()}


STAGE = Stage(
    __name__,
    "MultitaskModule",
    "MultitaskData",
    ModelOptions,
    MultitaskDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
