"""What alignment-guided mixing learns from: parallel text, a dictionary, and real mixed text."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import Located, locate
from comix_pl.data.inputs import Inputs
from comix_pl.examples import Parallel, Translation, texts_of
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.bitext import parallel_text, text_of
from comix_pl.formats.examples.texts import read_texts
from comix_pl.hashing import digest
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.mixing.mixers import AlignedMixer
from comix_pl.text.mixing.rates import learn_rates

log = logging.getLogger(__name__)

TASK = "task"


@dataclass
class MixingResources:
    """`dictionary` and `like`, the real mixed text, are names or paths; `like` may be `TASK`."""

    inputs: Inputs
    pairs: Sequence[Parallel]
    dictionary: str | None = None
    like: str | None = None

    @cached_property
    def alignment(self) -> Alignment:
        entries = read_dictionary(self.inputs, self.dictionary) if self.dictionary else []
        log.info("aligning %d pairs, with %d dictionary entries", len(self.pairs), len(entries))
        return Alignment(self.pairs, entries)

    @cached_property
    def rates(self) -> dict[str, float] | None:
        if not self.like:
            return None
        rates = learn_rates(_mixed(self.inputs, self.like), self.pairs, self.inputs.pair)
        log.info("mixing rates: %s", ", ".join(f"{tag} {rate:.2f}" for tag, rate in rates.items()))
        return rates

    @cached_property
    def mixer(self) -> AlignedMixer:
        words = (row for p in self.pairs for row in zip(p.matrix.words, p.matrix.tags, strict=True))
        verbs = (word for word, tag in words if tag == "VERB")
        rates = self.rates  # first, since it is quick and may be refused
        return AlignedMixer(self.inputs.pair, self.alignment, verbs, rates)


def content_hashes(inputs: Inputs, dictionary: str | None, like: str | None) -> dict[str, str]:
    """For a step's hash."""
    hashes = {"dictionary": digest(read_dictionary(inputs, dictionary))} if dictionary else {}
    return hashes | ({"like": digest(_mixed(inputs, like))} if like else {})


def read_dictionary(inputs: Inputs, name: str) -> list[tuple[str, str]]:
    """Romanized matrix words with their English. A file may have a native script first."""
    located, entries = _locate(inputs, name, "dictionary"), []
    for source in located.sources:
        rows = [
            list(map(text_of, row))
            for row in Examples(source, parallel_text(inputs.pair), located.reading)
        ]
        latin = [sum(row[side].isascii() for row in rows) for side in (0, 1)]
        swapped = inputs.pair.romanizer and latin[0] < latin[1]
        entries += [row if swapped else row[::-1] for row in rows]
    words = [
        (matrix, english) for matrix, english in entries if len(f"{matrix} {english}".split()) == 2
    ]
    if phrases := len(entries) - len(words):
        log.info("%s: %d entries have several words on a side, and are left out", name, phrases)
    return [(inputs.romanizer(matrix), english) for matrix, english in words]


def _mixed(inputs: Inputs, name: str) -> list[str]:
    """The code-mixed side of a set's training part."""
    if name == TASK:
        examples = inputs.splits.train
    else:
        located, entry = _locate(inputs, name, None), catalogue().sets.get(name)
        sources = located.training_sources
        if not entry or entry.kind not in TASKS:
            return [text for source in sources for text in read_texts(source, located.reading)]
        examples = located.read(TASKS[entry.kind].form(inputs.pair)).parts["train"]
    return [
        t for e in examples for t in ([e.target] if isinstance(e, Translation) else texts_of(e))
    ]


def _locate(inputs: Inputs, name: str, kind: str | None) -> Located:
    return locate(name, kind, inputs.store, inputs.data_reading.without_flags())
