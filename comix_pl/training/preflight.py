"""Try each step's options on the model before any step trains, so that mistakes cost seconds."""

from collections.abc import Sequence

from comix_pl.chain.plan import Job, Step
from comix_pl.models.model import Model
from comix_pl.tasks.table import TASKS
from comix_pl.training import hardware
from comix_pl.training.data.base import StageData
from comix_pl.training.module import StageModule


def open_parent(job: Job, step: Step) -> Model:
    return TASKS[job.inputs.task].task_class.model_class.load(step.parent, job.inputs.pair.matrix)


def construct(job: Job, step: Step, model: Model, seed: int) -> tuple[StageModule, StageData]:
    """The step's module and DataModule. No data is read."""
    backbone = step.options("backbone")
    model.keep_layers(backbone.encoder_layers, backbone.decoder_layers)
    module_class, data_class = step.stage.classes()
    module = module_class(model, job.inputs.pair, step.options("model"))
    return module, data_class(job.inputs, model, seed, step.options("data"))


def check(job: Job, steps: Sequence[Step]) -> None:
    """The first step's parent stands in for the models that do not exist yet."""
    model = open_parent(job, steps[0])
    for step in steps:
        options = step.trainer_options
        hardware.precision(hardware.accelerator(options.accelerator), options.precision)
        _, data = construct(job, step, model, job.seed)
        model.predicts_words |= data.masks_words
