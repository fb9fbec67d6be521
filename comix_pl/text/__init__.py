"""Work on words: their languages, spellings, scripts, phonetic codes and POS tags.

Importing this package does not load torch.

Users get `detect`, `normalize`, `romanize` and `phonetic` from here. They are defined in
`comix_pl.data.text_tools`, because they may read the catalogue, which is built on this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from comix_pl.data.text_tools import detect, normalize, phonetic, romanize

__all__ = ["detect", "normalize", "phonetic", "romanize"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("comix_pl.data.text_tools"), name)
