"""All the data of a chain, read when first needed."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

from comix_pl.corpora.bitext import text_of
from comix_pl.corpora.catalogue import catalogue
from comix_pl.corpora.datasets import locate
from comix_pl.corpora.files import digest
from comix_pl.corpora.kinds import KINDS
from comix_pl.corpora.lexicons import find_lexicon, read_lexicon
from comix_pl.corpora.preparing import Preparation
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.splits import PARTS, Splits, Splitter
from comix_pl.corpora.store import Store
from comix_pl.errors import ComixError
from comix_pl.runs import Run
from comix_pl.text.language import WordLanguages
from comix_pl.text.pairs import Pair, Sets, load_pair
from comix_pl.text.romanize import Romanizer

Uses = Literal["parallel", "task", "other"]


@dataclass
class Inputs:
    """`data` is the task's set, and `parallel` the pretraining corpora: names or paths.

    `sets` are what the other stages read by default. `group_by` and `test_share` are as in
    `Splitter`, and default to the set's or the task's own.
    """

    pair: Pair
    store: Store
    data: str = ""
    parallel: Sequence[str] = ()
    lexicon: str | None = None
    data_reading: Reading = field(default_factory=Reading)
    parallel_reading: Reading = field(default_factory=Reading)
    task: str = "translation"
    sets: Sets = field(default_factory=Sets)
    group_by: Sequence[str] | None = None
    test_share: float | None = None

    @classmethod
    def of(cls, run: Run, store: Store) -> Self:
        """The task data of a model's chain, read and split as it was then."""
        own = run.inputs
        return cls(
            load_pair(run.pair),
            store,
            own["data"],
            data_reading=Reading(own["columns"], own["encoding"]),
            task=str(own.get("task", run.task)),
            group_by=own.get("group_by"),
            test_share=own.get("test_share"),
        )

    @cached_property
    def parts(self) -> dict[str, list[Any]]:
        """The task's examples as its files have them. A lone file is the part `train`."""
        if not self.data:
            raise ComixError(
                f"there is no public {self.task} data for {self.pair.name}: supply yours with DATA="
            )
        entry = catalogue().sets.get(self.data)
        kind = (
            "languages" if entry and (entry.kind, self.task) == ("languages", "ner") else self.task
        )
        located = locate(self.data, kind, self.store, self.data_reading)
        return located.read(KINDS[self.task].read, self.pair)

    @property
    def splitter(self) -> Splitter:
        kind, entry = KINDS[self.task], catalogue().sets.get(self.data)
        group_by = self.group_by or (entry and entry.group_by) or kind.group_by
        share = self.test_share or (entry.test_share if entry else None)
        return Splitter(group_by, kind.most_carved, share)

    @cached_property
    def splits(self) -> Splits:
        return self.splitter.split(self.parts, self.data)

    @cached_property
    def romanizer(self) -> Romanizer:
        return Romanizer(self.pair.romanizer, self._spellings)

    @property
    def lexicon_key(self) -> str:
        return digest(self._spellings)

    @cached_property
    def _spellings(self) -> list[tuple[str, str, int]]:
        return list(read_lexicon(find_lexicon(self.lexicon, self.store))) if self.lexicon else []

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
        splitting = {"group_by": self.group_by, "test_share": self.test_share}
        return {"task": self.task} | named | asdict(self.data_reading) | splitting

    def hashes(self, uses: Uses) -> dict[str, str]:
        """What a stage's result depends on. Pretraining depends on what it must leave out."""
        if uses == "task":
            return {part: digest(list(map(astuple, getattr(self.splits, part)))) for part in PARTS}
        hashes = {"held_out": digest(sorted(self.splits.held_out))}
        if uses == "parallel":
            hashes["parallel"] = digest([preparation.key for preparation in self.preparations])
        return hashes

    def word_languages(self) -> WordLanguages:
        english, matrix = [], []
        for preparation in self.preparations:
            for first, second in preparation.rows():
                english.append(text_of(first))
                matrix.append(self.romanizer(text_of(second)))
        return WordLanguages({"en": english, self.pair.matrix: matrix})
