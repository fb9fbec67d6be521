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

TASK = "task"  # in place of a set's name: the task's training part


@dataclass
class MixingResources:
    """An aligned mixer and what it is built from, each made when first needed.

    Attributes:
        pairs: The parallel text to learn word alignment from.
        dictionary: The name or path of a bilingual dictionary that helps the alignment.
        like: The name or path of real mixed text to learn the mixing rates from, or `TASK`.
    """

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
        """By POS tag, the mixing rate of the text `like`. Without such text, None."""
        if not self.like:
            return None
        rates = learn_rates(_read_mixed_text(self.inputs, self.like), self.pairs, self.inputs.pair)
        log.info("mixing rates: %s", ", ".join(f"{tag} {rate:.2f}" for tag, rate in rates.items()))
        return rates

    @cached_property
    def mixer(self) -> AlignedMixer:
        verbs = (
            word
            for pair in self.pairs
            for word, tag in zip(pair.matrix.words, pair.matrix.tags, strict=True)
            if tag == "VERB"
        )
        rates = self.rates  # first, since it is quick and may be refused
        return AlignedMixer(self.inputs.pair, self.alignment, verbs, rates)


def content_hashes(inputs: Inputs, dictionary: str | None, like: str | None) -> dict[str, str]:
    """Hash the contents of a `MixingResources`' `dictionary` and `like`, for a step's hash."""
    hashes = {}
    if dictionary:
        hashes["dictionary"] = digest(read_dictionary(inputs, dictionary))
    if like:
        hashes["like"] = digest(_read_mixed_text(inputs, like))
    return hashes


def read_dictionary(inputs: Inputs, name: str) -> list[tuple[str, str]]:
    """Read a bilingual dictionary as pairs of a romanized matrix word and its English.

    A file has English first, unless its first column is in a native script. Phrases are left out.
    """
    located = _locate(inputs, name, "dictionary")
    entries = []
    for source in located.sources:
        reader = Examples(source, parallel_text(inputs.pair), located.reading)
        rows = [(text_of(first), text_of(second)) for first, second in reader]
        latin_in_first = sum(first.isascii() for first, _ in rows)
        latin_in_second = sum(second.isascii() for _, second in rows)
        is_matrix_first = inputs.pair.romanizer and latin_in_first < latin_in_second
        entries += rows if is_matrix_first else [(second, first) for first, second in rows]
    words = [
        (matrix, english) for matrix, english in entries if len(f"{matrix} {english}".split()) == 2
    ]
    if phrases := len(entries) - len(words):
        log.info("%s: %d entries have several words on a side, and are left out", name, phrases)
    return [(inputs.romanizer(matrix), english) for matrix, english in words]


def _read_mixed_text(inputs: Inputs, name: str) -> list[str]:
    """Read the code-mixed side of a set's training part."""
    if name == TASK:
        examples = inputs.splits.train
    else:
        located = _locate(inputs, name, None)
        entry = catalogue().sets.get(name)
        sources = located.training_sources
        if not entry or entry.kind not in TASKS:
            return [text for source in sources for text in read_texts(source, located.reading)]
        examples = located.read(TASKS[entry.kind].form(inputs.pair)).parts["train"]
    texts: list[str] = []
    for example in examples:
        texts += [example.target] if isinstance(example, Translation) else texts_of(example)
    return texts


def _locate(inputs: Inputs, name: str, kind: str | None) -> Located:
    return locate(name, kind, inputs.store, inputs.data_reading.without_flags())
