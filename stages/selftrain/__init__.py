"""Self-training: label text with the model so far, for the next fine-tuning to learn from."""

from typing import Any

from comix_pl.chain.stages import Stage
from comix_pl.corpora.bitext import text_of
from comix_pl.corpora.datasets import locate
from comix_pl.corpora.files import digest
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.texts import read_texts
from comix_pl.errors import ComixError


def unlabelled(inputs: Inputs, path: str | None) -> list[str]:
    """The texts in a file or folder; for translation, by default the parallel text's English."""
    if path:
        located = locate(path, None, inputs.store, Reading(encoding=inputs.data_reading.encoding))
        return [text for source in located.sources for text in read_texts(source, located.reading)]
    if inputs.task != "translation":
        raise ComixError("name the dialogues to label: --selftrain.data.text=FILE")
    return [text_of(row[0]) for corpus in inputs.preparations for row in corpus.rows()]


def _reads(inputs: Inputs, options: dict[str, Any]) -> dict[str, str]:
    return {"text": digest(unlabelled(inputs, options.get("text")))}


STAGE = Stage(__name__, "SelfTrainModule", "SelfTrainData", "task", _reads, needs="generation")
