"""Build a step's LightningModule and DataModule, and check a chain before any of it trains."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import torch

from comix_pl.data.generated import read_generated
from comix_pl.data.glosses import learn_glosses
from comix_pl.data.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.examples import texts_of
from comix_pl.models.model import Model, Unfit
from comix_pl.models.opening import open_model
from comix_pl.models.whole_words import add_words_to_read, add_words_to_write, can_grow
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run
from comix_pl.training import hardware, processes
from comix_pl.training.chain.plan import Job, Step
from comix_pl.training.datamodule import BaseData, StageData
from comix_pl.training.folders import Trained, write_folder
from comix_pl.training.module import BaseModule

# A stage that comes again in a chain gets another seed, and so sees its data in another order.
_SEEDS_PER_REPEAT = 1000
# What a model's record says of a Trainer that the user made.
_RECORDED_TRAINER_SETTINGS = (
    "precision",
    "accumulate_grad_batches",
    "gradient_clip_val",
    "max_steps",
    "max_epochs",
)


class Assembly:
    """A step, ready for a Trainer. `comix_pl.stage` returns it, and the runner trains it.

    Attributes:
        module: The stage's LightningModule, which holds the parent's model.
        datamodule: The stage's DataModule.
        sets: The names of the data that the step reads.
    """

    def __init__(self, job: Job, step: Step) -> None:
        self._job = job
        self._step = step
        seed = step.seed + _SEEDS_PER_REPEAT * step.repeat
        torch.manual_seed(seed)
        model = _open_parent(job, step)
        if isinstance(model, Model) and _learns_whole_words(step) and can_grow(model):
            _add_whole_words(model, job.inputs, step)
        self.module, self.datamodule = _construct(job, step, model, seed)
        if step.parent:
            self.datamodule.generated = read_generated(Path(step.parent), job.inputs.store)
        self.module.generated = list(self.datamodule.generated)
        self.sets = list(dict.fromkeys(self.datamodule.set_names))

    def trained(self) -> Trained:
        """Collect what goes into the step's folder, once a Trainer has run."""
        module = self.module
        trainer = module.trainer
        return Trained(
            model=module.model,
            report=module.report,
            sets=self.sets,
            keys=self.datamodule.training_keys(),
            validation_keys=self.datamodule.validation_keys(),
            generated=module.generated,
            meter=module.meter,
            device=trainer.strategy.root_device,
            precision=trainer.precision,
            processes=trainer.world_size,
        )

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write a new model folder with the present weights, after `Trainer.fit`."""
        path = Path(folder)
        if self.datamodule.trainer is None:
            raise ComixError("there is nothing to save before `Trainer.fit`")
        if processes.broadcast(path.exists()):
            raise ComixError(f"{path} exists already; name a new folder")
        if processes.is_global_zero():
            trainer = self.module.trainer
            settings = {name: getattr(trainer, name) for name in _RECORDED_TRAINER_SETTINGS}
            trained = replace(self.trained(), trainer_settings=settings)
            write_folder(self._job, self._step, trained, path, work=None)
        return processes.broadcast(path)  # the other processes wait here until it is written


def preflight(job: Job, steps: Sequence[Step]) -> None:
    """Try each step's options on a model, so that mistakes cost seconds.

    The first step's parent stands in for the models that do not exist yet.
    """
    model = _open_parent(job, steps[0])
    for step in steps:
        options = step.trainer_options
        hardware.precision(hardware.accelerator(options.accelerator), options.precision)
        _rehearse(job, step, model)


def unfit_steps(job: Job, steps: Sequence[Step]) -> dict[str, str]:
    """Find the steps that the first step's parent is unfit for. Returns the reasons, by label."""
    model = _open_parent(job, steps[0])
    reasons = {}
    for step in steps:
        try:
            _rehearse(job, step, model)
        except Unfit as error:
            reasons[step.lineage[-1]] = error.reason
    return reasons


def _rehearse(job: Job, step: Step, model: Model | LinearOnly) -> None:
    """Construct a step without training it, and mark the model as able to do what it teaches."""
    _, datamodule = _construct(job, step, model, step.seed)
    if isinstance(datamodule, StageData) and datamodule.masks_words:
        datamodule.model.predicts_words = True


def _learns_whole_words(step: Step) -> bool:
    """Whether new tokens are asked for, and the step will train their embeddings."""
    has_adapters = step.settings.get("model", {}).get("lora")
    return step.options("backbone").whole_words and step.options("data").trains and not has_adapters


def _add_whole_words(model: Model, inputs: Inputs, step: Step) -> None:
    if inputs.pair.writes_english:
        add_words_to_read(model, learn_glosses(inputs, with_parallel=step.stage.uses == "parallel"))
    else:
        add_words_to_write(model, map(texts_of, inputs.splits.train))


def _open_parent(job: Job, step: Step) -> Model | LinearOnly:
    """Load the model that a step starts from. It forgets a task of the other direction."""
    if not step.stage.has_transformer:
        return LinearOnly()
    pair = job.pair_for(step)
    spec = TASKS[job.inputs.task]
    model = open_model(step.parent, spec.writes, pair.languages, spec.preparation(pair))
    model.instruct(spec.instruction(job.inputs.pair))
    parent = Run.find(step.parent)
    if parent and parent.direction != pair.direction:
        model.task = None
    return model


def _construct(
    job: Job, step: Step, model: Model | LinearOnly, seed: int
) -> tuple[BaseModule, BaseData]:
    """Make the stage's module and DataModule around the model. No data is read."""
    if isinstance(model, Model):
        backbone = step.options("backbone")
        model.keep_layers(backbone.encoder_layers, backbone.decoder_layers)
    module = step.stage.load("module")(model, job.inputs.pair, step.options("model"))
    datamodule = step.stage.load("datamodule")(job.inputs, model, seed, step.options("data"))
    if isinstance(datamodule, StageData) and datamodule.masks_words:
        datamodule.model.require_mask(step.name)
    return module, datamodule
