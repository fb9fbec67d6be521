"""Open model folders for inference. Only a folder that needs torch imports it."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from comix_pl.devices import usual_device
from comix_pl.errors import ComixError, choose, needing
from comix_pl.prediction.linear import Blend, LinearOnly
from comix_pl.prediction.runtimes.exported import Export, Exported
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.runs import Run, require_whole

if TYPE_CHECKING:
    from comix_pl.models.model import Model


def load_model(folder: Path, device: str | None = None) -> Model:
    """The model that any stage left, ready for inference."""
    from comix_pl.models.opening import open_model

    run = Run.load(folder)
    if device in ("cuda", "mps") and device != usual_device():
        raise ComixError(f"the device is {device}, but torch finds no GPU of that kind")
    writes = TASKS[run.task or run.inputs["task"]].writes
    languages = run.language_pair.languages
    model = open_model(folder, writes, languages, run.text_preparation)
    return model.to(device or usual_device()).eval()


def load_task(folders: Sequence[str | PathLike[str]], device: str | None = None) -> AnyTask:
    """A fine-tuned model, or an ensemble of several."""
    runs = [Run.load(Path(folder)) for folder in folders]
    for folder, run in zip(folders, runs, strict=True):
        if not run.task:
            raise ComixError(
                f"{folder} comes from the {run.stage} stage and cannot predict yet: "
                "fine-tune it with `make finetune FROM=...`"
            )
        if run.task != runs[0].task:
            raise ComixError(f"{folders[0]} is for {runs[0].task}, but {folder} for {run.task}")
    task = choose("task", str(runs[0].task), TASKS).task_class
    return task(*(_predicting(Path(folder), device) for folder in folders))


def _predicting(folder: Path, device: str | None) -> Model | Exported | LinearOnly:
    run = Run.load(folder)
    if run.has_transformer and not run.is_export:
        return load_model(folder, device)
    require_whole(folder)
    if not run.has_transformer:
        return LinearOnly(Blend.find(folder))
    if device not in (None, "cpu"):
        raise ComixError(f"{folder} is an export, which runs on the CPU; name its original")
    export = Export.load(folder)
    with needing("export"):
        if export.runtime == "ctranslate2":
            from comix_pl.prediction.runtimes.ctranslate import CTranslateWriter

            return CTranslateWriter(folder, run, export)
        from comix_pl.prediction.runtimes.onnx import OnnxScorer, OnnxWriter

        return (OnnxScorer if export.head else OnnxWriter)(folder, run, export)
