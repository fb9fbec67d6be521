"""All the data of a chain, read when first needed."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property
from typing import Literal

from comix_pl.corpora.bitext import text_of
from comix_pl.corpora.datasets import Splits, locate, read_translations, split
from comix_pl.corpora.files import digest
from comix_pl.corpora.lexicons import find_lexicon
from comix_pl.corpora.prepared import Preparation
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.text.language import WordLanguages
from comix_pl.text.pairs import Pair

Uses = Literal["parallel", "task"]


@dataclass
class Inputs:
    """`data` is the task's set, and `parallel` the pretraining corpora: names or paths."""

    pair: Pair
    store: Store
    data: str = ""
    parallel: Sequence[str] = ()
    lexicon: str | None = None
    data_reading: Reading = field(default_factory=Reading)
    parallel_reading: Reading = field(default_factory=Reading)

    @cached_property
    def parts(self) -> dict[str, list[Translation]]:
        """The task's examples as its files have them. A lone file is the part `train`."""
        located = locate(self.data, "translation", self.store, self.data_reading)
        return {
            part: read_translations(sources, self.pair, located.reading)
            for part, sources in located.parts.items()
        }

    @cached_property
    def splits(self) -> Splits:
        return split(self.parts, self.data)

    @cached_property
    def preparations(self) -> list[Preparation]:
        if not self.parallel:
            raise ComixError(
                "name the parallel text to pretrain on: PARALLEL=DIR or --parallel DIR"
            )
        lexicon = find_lexicon(self.lexicon, self.store) if self.lexicon else None
        located = (locate(n, "parallel", self.store, self.parallel_reading) for n in self.parallel)
        return [Preparation(corpus, self.pair, self.store, lexicon) for corpus in located]

    def describe(self) -> dict[str, object]:
        """The names that the user gave, for the run record."""
        named = {"data": self.data, "parallel": list(self.parallel), "lexicon": self.lexicon}
        return named | asdict(self.data_reading)

    def hashes(self, uses: Uses) -> dict[str, str]:
        """What a stage's result depends on. Pretraining depends on what it must leave out."""
        if uses == "parallel":
            return {
                "parallel": digest([preparation.key for preparation in self.preparations]),
                "held_out": digest(sorted(self.splits.held_out)),
            }
        parts = ("train", "validation", "test")
        return {part: digest(list(map(astuple, getattr(self.splits, part)))) for part in parts}

    def word_languages(self) -> WordLanguages:
        english, matrix = [], []
        for preparation in self.preparations:
            romanize = preparation.romanizer()
            for first, second in preparation.rows():
                english.append(text_of(first))
                matrix.append(romanize(text_of(second)))
        return WordLanguages({"en": english, self.pair.matrix: matrix})
