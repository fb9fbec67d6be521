"""Turn a pretrained transformer into a good model for code-mixed text.

`train` makes a model, `load` opens one, and `compare` measures chains of stages against each
other. `stage` gives a single stage to a Lightning Trainer. Importing the package loads no torch.
"""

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

# The module that each lazily imported name comes from.
_LAZY = {"Predictor": "prediction.predictor", "compare": "api", "stage": "api", "train": "api"}


def __getattr__(name: str) -> object:
    """Import a name of `_LAZY` when it is first used, so that the commands start quickly."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def load(
    folder: str | PathLike[str],
    device: str | None = None,
    *,
    ensemble: Sequence[str | PathLike[str]] = (),
) -> Predictor:
    """Open a fine-tuned model for prediction.

    Args:
        folder: A model folder, an export, or a name on the Hugging Face Hub.
        device: Such as "cpu" or "cuda". By default a GPU, if there is one.
        ensemble: Further model folders, whose logits are averaged with this model's.

    Returns:
        The model, with `predict` and the other methods of a `Predictor`.

    Example:
        >>> import comix_pl
        >>> trained = comix_pl.train(task="sentiment", chain="linear")
        >>> model = comix_pl.load(trained.folder)
        >>> model.predict(["movie bahut achhi thi"])
        ['positive']
    """
    from comix_pl.prediction.predictor import Predictor

    return Predictor(folder, device, ensemble)
