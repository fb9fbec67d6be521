"""Intermediate-task training on several tasks at once."""

from typing import Any

from comix_pl.chain.stages import Stage
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.intermediate import Sides, own_task

from .. import mlm


def labelled_tasks(inputs: Inputs, tasks: list[Any] | None, masking: str | None) -> list[Any]:
    """Those asked for; or else the target's own beside MLM, or NLI with QA."""
    return list(dict.fromkeys(tasks or ([own_task(inputs)] if masking else ["nli", "qa"])))


def _reads(inputs: Inputs, options: dict[str, Any]) -> dict[str, str]:
    hashes = mlm.reads(inputs, options) if options.get("masking") else {}
    languages = options.get("languages", "bilingual")
    for task in labelled_tasks(inputs, options.get("tasks"), options.get("masking")):
        english, matrix = ((options.get(side) or {}).get(task) for side in ("english", "matrix"))
        hashes[task] = Sides(
            inputs, task, languages, english, matrix, options.get("translator")
        ).key
    return hashes


STAGE = Stage(__name__, "MultitaskModule", "MultitaskData", "other", _reads, needs="encoder")
