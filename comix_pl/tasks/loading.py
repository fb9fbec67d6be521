"""Open model folders for inference."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import torch

from comix_pl.errors import ComixError, choose
from comix_pl.models.encoder import Encoder
from comix_pl.models.linear.model import Blend, LinearOnly
from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.pairs import load_pair
from comix_pl.runs import Run, find_damage
from comix_pl.tasks.table import TASKS
from comix_pl.tasks.task import AnyTask


def load_model(folder: Path, device: str | None = None) -> Model:
    """The model that any stage left, ready for inference."""
    run = Run.load(folder)
    if device == "cuda" and not torch.cuda.is_available():
        raise ComixError("the device is cuda, but torch finds no GPU")
    kind = Seq2Seq if (folder / "generation_config.json").exists() else Encoder
    model = kind.load(folder, load_pair(run.pair, run.direction).languages, run.text_preparation)
    return model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()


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


def _predicting(folder: Path, device: str | None) -> Model | LinearOnly:
    if Run.load(folder).has_transformer:
        return load_model(folder, device)
    if damage := find_damage(folder):
        raise ComixError(f"{folder} is damaged: {damage}")
    return LinearOnly(Blend.find(folder))
