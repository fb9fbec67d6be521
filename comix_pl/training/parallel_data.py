"""Parallel text for the stages that pretrain on it."""

import logging
from abc import ABC
from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy

from comix_pl.data.annotate.corpus import SIDES, PreparedCorpus, nearest
from comix_pl.data.batching import Integers
from comix_pl.data.mixing_resources import TASK, MixingResources
from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.method.dkga import both_sides
from comix_pl.prediction.tokenizer import Word
from comix_pl.text.mixing.alignment import MOST_PAIRS
from comix_pl.text.orthography import Orthography, Spellings
from comix_pl.text.words import sentence_key
from comix_pl.training.chain.options import ParallelOptions
from comix_pl.training.datamodule import ExampleData, Part

log = logging.getLogger(__name__)

_MOST_VALIDATION = 100


class ParallelData(ExampleData[Parallel], ABC):
    """Leaves out the task's evaluation sentences, and its own validation sentences."""

    options: ParallelOptions

    @property
    def set_names(self) -> list[str]:
        like = self.inputs.data if self.options.like == TASK else self.options.like
        task = self.inputs.data if self.options.task_style else None
        others = self.inputs.lexicon, self.options.dictionary, like, task
        return [*self.inputs.parallel, *filter(None, others)]

    def training_keys(self) -> Iterator[str]:
        train = self.parts()[0]
        for side in SIDES if self.options.trains else ():
            for sentences in train.collection.scan(side, train.indices):
                yield from sentences.keys().to_pylist()

    @cached_property
    def resources(self) -> MixingResources:
        """Learned from the training pairs, or from `MOST_PAIRS` of them."""
        train = self._parts[0]
        numbers = sorted(Random(0).sample(range(len(train)), min(len(train), MOST_PAIRS)))
        pairs = [train[number] for number in numbers]
        return MixingResources(self.inputs, pairs, self.options.dictionary, self.options.like)

    def parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        return self._parts

    @cached_property
    def _parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        corpus = PreparedCorpus.open(
            *(preparation.run() for preparation in self.inputs.preparations)
        )
        usable = self.without_held_out(corpus)
        if overlap := len(corpus) - len(usable):
            log.info("%d parallel pairs hold an evaluation sentence and are left out", overlap)
        if self.options.nearest and len(usable):
            english = (english for _, english in self.inputs.mixed_texts)
            usable = nearest(corpus, usable, english, self.options.nearest)
        count = min(max(len(usable) // 20, 1), _MOST_VALIDATION, len(usable))
        validation = usable[Random(0).sample(range(len(usable)), count)]
        sentences = (getattr(corpus[index], side) for index in validation for side in SIDES)
        train = _without(corpus, usable, {sentence_key(" ".join(s.words)) for s in sentences})
        if not len(train):
            raise ComixError(
                "no parallel text is left to train on once evaluation text is held out"
            )
        if self.options.task_style:
            self._restyle(corpus)
            train = _without(corpus, train, self.inputs.splits.held_out)  # once respelled
        return Part(corpus, train), Part(corpus, validation)

    def without_held_out(self, corpus: PreparedCorpus) -> Integers:
        return _without(corpus, numpy.arange(len(corpus)), self.inputs.splits.held_out)

    def _restyle(self, corpus: PreparedCorpus) -> None:
        mixed, english = zip(*self.inputs.mixed_texts, strict=True)
        spellings = Spellings(self.inputs.mixed_texts) if self.inputs.pair.romanizer else None
        corpus.rewrite("matrix", Orthography.learn(mixed, spellings))
        corpus.rewrite("english", Orthography.learn(english))

    def sides(self, example: Parallel) -> tuple[list[Word], list[Word]]:
        return both_sides(self.tokenizer, example), self.tokenizer.words(example.matrix.words)

    def sizes(self, part: Part[Parallel]) -> Integers:
        """As the base class's, but word by word, since there may be millions of sentences."""
        totals = {side: self.side_lengths(part, side) for side in SIDES}
        framing = numpy.array(self.tokenizer.lengths([self.tokenizer.separator]))[:, None]
        source = totals["matrix"] + totals["english"] + framing
        return numpy.stack([*source, totals["matrix"][0] * self.tokenizer.generative], 1)

    def side_lengths(self, part: Part[Parallel], side: str) -> Integers:
        """[2, examples]: one side's pieces in the text channel and in the phonetic one."""
        sums = []
        for sentences in part.collection.scan(side, part.indices):
            words = self.tokenizer.words(sentences.vocabulary)
            counts = [len(w.ids) for w in words], [len(w.phonetic_ids) for w in words]
            sums.append(numpy.stack([sentences.sums(count) for count in counts]))
        return numpy.concatenate(sums, 1)

    def token_ids(self, part: Part[Parallel]) -> set[int]:
        scans = (found for side in SIDES for found in part.collection.scan(side, part.indices))
        words = (word for found in scans for word in self.tokenizer.words(found.vocabulary))
        return {*self.tokenizer.separator.ids, *(piece for word in words for piece in word.ids)}


def _without(corpus: PreparedCorpus, indices: Integers, keys: set[str]) -> Integers:
    """Those of the pairs that have no sentence with one of these keys."""
    for side in SIDES:
        found = [sentences.has_key(keys) for sentences in corpus.scan(side, indices)]
        indices = indices[~numpy.concatenate(found)] if found else indices
    return indices
