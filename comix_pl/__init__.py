"""Turn a pretrained transformer into a good model for code-mixed text."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from comix_pl import metrics
from comix_pl.errors import ComixError

if TYPE_CHECKING:
    from comix_pl.tasks.task import Task

__version__ = "0.1.0"
__all__ = ["ComixError", "__version__", "load", "metrics"]


def load(
    folder: str | PathLike[str],
    device: str | None = None,
    *,
    ensemble: Sequence[str | PathLike[str]] = (),
) -> Task[Any, Any, Any]:
    """Open a fine-tuned model folder for prediction, on a GPU if there is one.

    The logits of the further folders in `ensemble` are averaged with its own.
    """
    return import_module("comix_pl.tasks.registry").load_task([folder, *ensemble], device)
