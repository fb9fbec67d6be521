"""Turn a pretrained transformer into a good model for code-mixed text."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from comix_pl import metrics
from comix_pl.errors import ComixError

if TYPE_CHECKING:
    from comix_pl.tasks.translation import Translator

__version__ = "0.1.0"
__all__ = ["ComixError", "__version__", "load", "metrics"]


def load(folder: str | PathLike[str], device: str | None = None) -> Translator:
    """Open a fine-tuned model folder for prediction, on a GPU if there is one."""
    return import_module("comix_pl.tasks.translation").Translator.load(folder, device)
