"""The `multitask` stage: train an encoder on several intermediate tasks at once.

Each batch is drawn from one task, which may be masked language modelling (MLM).
`comix_pl/method/intermediate.py` has the method, and `comix_pl/method/mlm.py` the masking.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar, get_args

from jsonargparse.typing import PositiveFloat, PositiveInt

from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Intermediate, Names, nearest_task
from comix_pl.errors import ComixError, choose
from comix_pl.training.chain.options import ModelOptions, option
from comix_pl.training.chain.stages import Stage

from ..intermediate import BilingualOptions, IntermediateDataOptions
from ..mlm import Masking, MixedTextOptions, MLMDataOptions

MLM = "mlm"
# The options of one of the tasks that are trained together.
Member = IntermediateDataOptions | MLMDataOptions
MemberOptions = TypeVar("MemberOptions", bound=Member)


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
        if self.tasks:
            tasks: list[str] = list(dict.fromkeys(self.tasks))
        else:
            tasks = [nearest_task(inputs)] if self.masking else ["nli", "qa"]

        members: dict[str, Member] = {}
        for task in tasks:
            members[task] = self._member(
                IntermediateDataOptions,
                task,
                task=task,
                english=self._set_names("english", task, tasks),
                matrix=self._set_names("matrix", task, tasks),
            )
        if self.masking:
            members[MLM] = self._member(MLMDataOptions, MLM)
        return members

    def _member(
        self, options_class: type[MemberOptions], task: str, /, **task_values: Any
    ) -> MemberOptions:
        """One task's options: `task_values`, and for the rest this stage's of the same names."""
        names = [field.name for field in fields(options_class) if field.name not in task_values]
        shared = {name: getattr(self, name) for name in names}
        shared["batch_size"] = (self.batch_sizes or {}).get(task, self.batch_size)
        shared["max_length"] = (self.max_lengths or {}).get(task, self.max_length)
        return options_class(**shared, **task_values)

    def _set_names(self, side: Literal["english", "matrix"], task: str, tasks: list[str]) -> Names:
        """The sets that the user named for one side of a task, which is among `tasks`."""
        names = self.english if side == "english" else self.matrix
        if isinstance(names, str) and len(tasks) > 1:
            example = f"--multitask.data.{side}='{{{task}: {names}}}'"
            raise ComixError(f"the step has {' and '.join(tasks)}; say which, as in {example}")
        return names.get(task) if isinstance(names, dict) else names

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        members = self.members(inputs)
        known_tasks = dict.fromkeys([*get_args(Intermediate), MLM])
        for by_task in (self.batch_sizes, self.max_lengths, self.english, self.matrix):
            if isinstance(by_task, dict):
                for task in by_task:
                    choose("task", task, known_tasks)
        if self.shares and self.shares.keys() != members.keys():
            raise ComixError(f"--data.shares needs a weight for each of: {', '.join(members)}")
        for member in members.values():
            member.check(inputs, earlier)

    def reads(self, inputs: Inputs) -> dict[str, str]:
        members = self.members(inputs).items()
        return {task: key for task, member in members for key in member.reads(inputs).values()}


STAGE = Stage(
    package=__name__,
    module="MultitaskModule",
    datamodule="MultitaskData",
    model_options=ModelOptions,
    data_options=MultitaskDataOptions,
    uses="other",
    needs="encoder",
    revision=1,
)
