"""Open model folders for inference. Only a folder that needs torch imports it."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from comix_pl.errors import ComixError, choose, needing
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.model import LinearOnly, TaskModel
from comix_pl.prediction.runtimes.exported import Export
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.runs import Run, require_whole


def load_task(folders: Sequence[str | PathLike[str]], device: str | None = None) -> AnyTask:
    """Open a fine-tuned model, or an ensemble of several.

    Args:
        folders: The models or their exports, all for the same task.
        device: Where a torch model runs. An export runs only on the CPU.

    Returns:
        The task that the models were fine-tuned for, ready to predict with them.
    """
    runs = [Run.load(Path(folder)) for folder in folders]
    for folder, run in zip(folders, runs, strict=True):
        if not run.task:
            raise ComixError(
                f"{folder} comes from the {run.stage} stage and cannot predict yet: "
                "fine-tune it with `make finetune FROM=...`"
            )
        if run.task != runs[0].task:
            raise ComixError(f"{folders[0]} is for {runs[0].task}, but {folder} for {run.task}")
    task_class = choose("task", str(runs[0].task), TASKS).task_class
    models = [_open_model(Path(folder), device) for folder in folders]
    return task_class(*models, pair=runs[0].language_pair)


def _open_model(folder: Path, device: str | None) -> TaskModel:
    """Open a folder's torch model, its linear model if it has no other, or its export."""
    run = Run.load(folder)
    if run.has_transformer and not run.is_export:
        from comix_pl.models.opening import load_model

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

        if export.head:
            return OnnxScorer(folder, run, export)
        return OnnxWriter(folder, run, export)
