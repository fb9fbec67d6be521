"""Parallel text for the stages that pretrain on it."""

import logging
from abc import ABC
from random import Random
from typing import Any

from torch.utils.data import ConcatDataset

from comix_pl.corpora.prepared import PreparedCorpus
from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.models.codec import Word
from comix_pl.tasks.guides import both_sides
from comix_pl.text.words import sentence_key
from comix_pl.training.datamodule import ExampleData, Part

log = logging.getLogger(__name__)

_MOST_VALIDATION = 100


class ParallelData(ExampleData[Parallel], ABC):
    """Leaves out the task's evaluation sentences, and its own validation sentences."""

    def parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        prepared: list[Any] = [PreparedCorpus(corpus.run()) for corpus in self.inputs.preparations]
        corpus: ConcatDataset[Parallel] = ConcatDataset(prepared)

        def keys(index: int) -> set[str]:
            example = corpus[index]
            return {
                sentence_key(" ".join(side.words)) for side in (example.matrix, example.english)
            }

        held_out = self.inputs.splits.held_out
        usable = [index for index in range(len(corpus)) if held_out.isdisjoint(keys(index))]
        if overlap := len(corpus) - len(usable):
            log.info("%d parallel pairs hold an evaluation sentence and are left out", overlap)
        count = min(max(len(usable) // 20, 1), _MOST_VALIDATION, len(usable))
        validation = Random(0).sample(usable, count)
        own = {key for index in validation for key in keys(index)}
        train = [index for index in usable if own.isdisjoint(keys(index))]
        if not train:
            raise ComixError(
                "no parallel text is left to train on once evaluation text is held out"
            )
        return Part(corpus, train), Part(corpus, validation)

    def sides(self, example: Parallel) -> tuple[list[Word], list[Word]]:
        return both_sides(self.codec, example), self.codec.words(example.matrix.words)
