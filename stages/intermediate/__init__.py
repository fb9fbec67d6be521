"""Intermediate-task training on one task, in one language or two."""

from typing import Any

from comix_pl.chain.stages import Stage
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.intermediate import Sides, own_task


def _reads(inputs: Inputs, options: dict[str, Any]) -> dict[str, str]:
    chosen = {
        n: options[n] for n in ("languages", "english", "matrix", "translator") if n in options
    }
    return {"intermediate": Sides(inputs, options.get("task") or own_task(inputs), **chosen).key}


STAGE = Stage(__name__, "IntermediateModule", "IntermediateData", "other", _reads, needs="encoder")
