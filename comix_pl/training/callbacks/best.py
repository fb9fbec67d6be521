"""Keep the weights of the best validation, and put them back when training ends."""

from dataclasses import asdict
from pathlib import Path

from lightning import Callback, LightningModule, Trainer

from comix_pl.atomic import writing
from comix_pl.training.callbacks.checkpoints import CheckpointFiles, read_checkpoint
from comix_pl.training.distributed import processes
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

# Best weights hold their own report: they may be newer than the checkpoint that a run resumes from.
_REPORT = "report"


class BestWeights(Callback):
    """Keeps in `folder` a file for each of the module's `monitors`.

    Attributes:
        others: The scores of each model besides the first, by the folder that it is saved in.
    """

    def __init__(self, folder: Path, module: StageModule) -> None:
        self._folder, self._module = folder, module
        self._top: dict[str, float] = {}  # the best score for each model, with losses negated
        self._is_latest = False  # whether the best weights are the last ones, and need no file
        self.others: dict[Path, dict[str, float]] = {}

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        module = self._module
        for name, score in module.monitors.items() if trainer.state.fn == "fit" else ():
            value = module.report.scores[score] * (-1 if score.endswith("loss") else 1)
            self._top[name] = max(value, self._top.get(name, value))
            if value < self._top[name] - module.tolerance:
                continue
            self._is_latest = len(module.monitors) == 1 and trainer.global_step == module.data.steps
            if processes.is_global_zero() and not self._is_latest:
                trained = {n: w.detach() for n, w in module.named_parameters() if w.requires_grad}
                saved = {**trained, _REPORT: asdict(module.report)}
                CheckpointFiles().save_checkpoint(saved, self._file(name))

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if stage != "fit" or not self._top or self._is_latest:
            return
        module, [first, *others] = self._module, self._top
        for task in others:
            self._restore(task)
            if processes.is_global_zero():
                with writing(folder := self._folder / task):
                    model, adapters = module.model, module.adapters
                    (adapters.merged(model) if adapters else model).save(folder)
                self.others[folder] = module.report.scores
        self._restore(first)

    def _restore(self, name: str) -> None:
        module = self._module
        saved = read_checkpoint(processes.broadcast(self._file(name)))  # once it is written
        module.report = Report(**saved.pop(_REPORT))
        module.load_state_dict(saved, strict=False)
        if module.rows:
            module.rows.write_back()
        if name in module.data.tasks:
            module.data.tasks[name].attach()

    def _file(self, name: str) -> Path:
        return self._folder / f"best-{name}.ckpt"

    def state_dict(self) -> dict[str, float]:
        return self._top

    def load_state_dict(self, state: dict[str, float]) -> None:
        self._top = state
