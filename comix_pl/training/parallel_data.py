"""Parallel text for the stages that pretrain on it."""

import logging
from abc import ABC
from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy

from comix_pl.data.annotate.corpus import SIDES, PreparedCorpus
from comix_pl.data.annotate.nearest import nearest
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

_PAIRS_PER_VALIDATION_PAIR = 20
_MOST_VALIDATION_PAIRS = 100
_NOTHING_LEFT = "no parallel text is left to train on once evaluation text is held out"


class ParallelData(ExampleData[Parallel], ABC):
    """The job's parallel text, with a few pairs set aside for validation.

    No training pair has a sentence of those, or any of the task's evaluation sentences.
    """

    options: ParallelOptions

    @property
    def set_names(self) -> list[str]:
        like = self.inputs.data if self.options.like == TASK else self.options.like
        task = self.inputs.data if self.options.task_style else None
        others = self.inputs.lexicon, self.options.dictionary, like, task
        return [*self.inputs.parallel, *filter(None, others)]

    def training_keys(self) -> Iterator[str]:
        train, _ = self.parts()
        if not self.options.trains:
            return
        for side in SIDES:
            for sentences in train.collection.scan(side, train.indices):
                yield from sentences.keys().to_pylist()

    @cached_property
    def resources(self) -> MixingResources:
        """What mixing needs, learned from the training pairs, or from `MOST_PAIRS` of them."""
        train, _ = self._parts
        numbers = sorted(Random(0).sample(range(len(train)), min(len(train), MOST_PAIRS)))
        pairs = [train[number] for number in numbers]
        return MixingResources(self.inputs, pairs, self.options.dictionary, self.options.like)

    def parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        return self._parts

    @cached_property
    def _parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        corpus = self._open_corpus()
        usable = self.without_held_out(corpus)
        if overlap := len(corpus) - len(usable):
            log.info("%d parallel pairs hold an evaluation sentence and are left out", overlap)

        count = max(len(usable) // _PAIRS_PER_VALIDATION_PAIR, 1)
        count = min(count, _MOST_VALIDATION_PAIRS, len(usable))
        validation = usable[Random(0).sample(range(len(usable)), count)]
        sentences = (getattr(corpus[index], side) for index in validation for side in SIDES)
        validation_keys = {sentence_key(" ".join(sentence.words)) for sentence in sentences}
        train = _without_keys(corpus, usable, validation_keys)
        if not len(train):
            raise ComixError(_NOTHING_LEFT)
        if self.options.task_style:
            self._restyle(corpus)
            # Respelled, a sentence may have become an evaluation sentence.
            train = _without_keys(corpus, train, self.inputs.splits.held_out)
        return Part(corpus, train), Part(corpus, validation)

    def _open_corpus(self) -> PreparedCorpus:
        """All the parallel text, or the pairs that are nearest to the task."""
        inputs = self.inputs
        preparations = inputs.preparations
        if not self.options.nearest:
            return PreparedCorpus.open(*(preparation.run() for preparation in preparations))
        corpora = [preparation.english for preparation in preparations]
        task = (english for _, english in inputs.mixed_texts)
        chosen = nearest(corpora, task, self.options.nearest, inputs.splits.held_out)
        if not any(chosen):
            raise ComixError(_NOTHING_LEFT)
        return PreparedCorpus.of(
            pair
            for preparation, numbers in zip(preparations, chosen, strict=True)
            for pair in preparation.pairs(numbers)
        )

    def without_held_out(self, corpus: PreparedCorpus) -> Integers:
        """The indices of the pairs that have none of the task's evaluation sentences."""
        return _without_keys(corpus, numpy.arange(len(corpus)), self.inputs.splits.held_out)

    def _restyle(self, corpus: PreparedCorpus) -> None:
        """Give both sides of the corpus the spellings, capitals and spacing of the task's text."""
        mixed, english = zip(*self.inputs.mixed_texts, strict=True)
        spellings = Spellings(self.inputs.mixed_texts) if self.inputs.pair.romanizer else None
        corpus.rewrite("matrix", Orthography.learn(mixed, spellings))
        corpus.rewrite("english", Orthography.learn(english))

    def sides(self, example: Parallel) -> tuple[list[Word], list[Word]]:
        return both_sides(self.tokenizer, example), self.tokenizer.words(example.matrix.words)

    def sizes(self, part: Part[Parallel]) -> Integers:
        """As the base class's, but word by word, since there may be millions of sentences."""
        matrix = self.side_lengths(part, "matrix")
        english = self.side_lengths(part, "english")
        framing = numpy.array(self.tokenizer.lengths([self.tokenizer.separator]))[:, None]
        text, phonetic = matrix + english + framing
        target = matrix[0] if self.tokenizer.generative else numpy.zeros_like(matrix[0])
        return numpy.stack([text, phonetic, target], 1)

    def side_lengths(self, part: Part[Parallel], side: str) -> Integers:
        """[2, examples]: how many pieces a side has in the text and in the phonetic channel."""
        sums = []
        for sentences in part.collection.scan(side, part.indices):
            words = self.tokenizer.words(sentences.vocabulary)
            text = sentences.sums([len(word.ids) for word in words])
            phonetic = sentences.sums([len(word.phonetic_ids) for word in words])
            sums.append(numpy.stack([text, phonetic]))
        return numpy.concatenate(sums, 1)

    def token_ids(self, part: Part[Parallel]) -> set[int]:
        pieces = set(self.tokenizer.separator.ids)
        for side in SIDES:
            for sentences in part.collection.scan(side, part.indices):
                for word in self.tokenizer.words(sentences.vocabulary):
                    pieces.update(word.ids)
        return pieces


def _without_keys(corpus: PreparedCorpus, indices: Integers, keys: set[str]) -> Integers:
    """Drop from `indices` each pair that has a sentence whose `sentence_key` is in `keys`."""
    for side in SIDES:
        has_key = [sentences.has_key(keys) for sentences in corpus.scan(side, indices)]
        if has_key:
            indices = indices[~numpy.concatenate(has_key)]
    return indices
