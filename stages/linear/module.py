from typing import cast

from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import keys_in
from comix_pl.prediction.linear import LinearOnly
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training import blending
from comix_pl.training.folders import Trained


def fit(inputs: Inputs) -> Trained:
    """There are no batches, so this stage needs no Trainer."""
    inputs.log_notes()
    task, splits = cast(AnyLabelling, TASKS[inputs.task].task_class(LinearOnly())), inputs.splits
    report = blending.blend(task, inputs, "linear")
    if splits.test:
        report |= blending.tested(task, splits.test, blending.evidence(task, splits.test))
    task.model.task = inputs.task
    keys = keys_in(splits.train)
    return Trained(task.model, report, [inputs.data], keys, keys_in(splits.validation))
