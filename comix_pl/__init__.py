"""Turn a pretrained transformer into a good model for code-mixed text. No torch is imported."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from comix_pl import metrics
from comix_pl.errors import ComixError

if TYPE_CHECKING:
    from comix_pl.api import compare, stage, train
    from comix_pl.prediction.predictor import Predictor

__version__ = "0.1.0"
__all__ = ["ComixError", "Predictor", "__version__", "compare", "load", "metrics", "stage", "train"]

_LAZY = {"Predictor": "prediction.predictor", "compare": "api", "stage": "api", "train": "api"}


def __getattr__(name: str) -> object:
    """These are imported when first used, so that the commands start quickly."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def load(
    folder: str | PathLike[str],
    device: str | None = None,
    *,
    ensemble: Sequence[str | PathLike[str]] = (),
) -> Predictor:
    """Open a fine-tuned model for prediction: a folder, an export, or a name on the Hub.

    The logits of the further folders in `ensemble` are averaged with its own.
    """
    from comix_pl.prediction.predictor import Predictor

    return Predictor(folder, device, ensemble)
