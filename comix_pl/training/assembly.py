"""A step's LightningModule and DataModule, and the check of a chain before any of it trains."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import torch

from comix_pl.data.generated import read_generated
from comix_pl.errors import ComixError
from comix_pl.models.model import Model, Unfit
from comix_pl.models.opening import open_model
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run
from comix_pl.training import hardware, processes
from comix_pl.training.chain.plan import Job, Step
from comix_pl.training.datamodule import BaseData, StageData
from comix_pl.training.folders import Trained, write_folder
from comix_pl.training.module import BaseModule


class Assembly:
    """What `comix_pl.stage` returns, and what the runner trains."""

    def __init__(self, job: Job, step: Step) -> None:
        self._job, self._step = job, step
        seed = step.seed + 1000 * step.repeat  # a second pass sees the data in another order
        torch.manual_seed(seed)
        self.module, self.datamodule = _construct(job, step, _open_parent(job, step), seed)
        if step.parent:
            self.datamodule.generated = read_generated(Path(step.parent), job.inputs.store)
        self.module.generated = list(self.datamodule.generated)
        self.sets = list(dict.fromkeys(self.datamodule.set_names))

    def trained(self) -> Trained:
        module, trainer = self.module, self.module.trainer
        return Trained(
            module.model,
            module.report,
            self.sets,
            self.datamodule.training_keys(),
            self.datamodule.validation_keys(),
            module.generated,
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
            names = (
                "precision",
                "accumulate_grad_batches",
                "gradient_clip_val",
                "max_steps",
                "max_epochs",
            )
            own = {name: getattr(self.module.trainer, name) for name in names}
            write_folder(
                self._job, self._step, replace(self.trained(), trainer_settings=own), path, None
            )
        return processes.broadcast(path)  # once it is written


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
    """The steps that the first one's parent cannot go through, by label, each with the reason."""
    model = _open_parent(job, steps[0])
    reasons = {}
    for step in steps:
        try:
            _rehearse(job, step, model)
        except Unfit as error:
            reasons[step.lineage[-1]] = error.reason
    return reasons


def _rehearse(job: Job, step: Step, model: Model | LinearOnly) -> None:
    """Construct a step, and leave the model as able as training would have made it."""
    _, datamodule = _construct(job, step, model, step.seed)
    if isinstance(datamodule, StageData) and datamodule.masks_words:
        datamodule.model.predicts_words = True


def _open_parent(job: Job, step: Step) -> Model | LinearOnly:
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
    """No data is read."""
    if isinstance(model, Model):
        backbone = step.options("backbone")
        model.keep_layers(backbone.encoder_layers, backbone.decoder_layers)
    module = step.stage.load("module")(model, job.inputs.pair, step.options("model"))
    datamodule = step.stage.load("datamodule")(job.inputs, model, seed, step.options("data"))
    if isinstance(datamodule, StageData) and datamodule.masks_words:
        datamodule.model.require_mask(step.name)
    return module, datamodule
