"""Masked language modelling on real code-mixed text."""

from typing import Any

from comix_pl.chain.stages import Stage
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.mixed import MixedText


def reads(inputs: Inputs, options: dict[str, Any]) -> dict[str, str]:
    chosen = (options.get(name) for name in ("tagged", "text", "tagger", "word_lists"))
    return {"text": MixedText(inputs, *chosen).key}


STAGE = Stage(__name__, "MLMModule", "MLMData", "other", reads, needs="encoder")
