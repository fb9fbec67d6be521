"""Parallel text as sources and targets for translation."""

import logging
from collections import Counter
from dataclasses import replace
from functools import cached_property
from random import Random

import numpy

from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.batching import Integers
from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.method.losses import Batch, DecoderTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tokenizer import Word
from comix_pl.text.mixing.common_words import CommonWords
from comix_pl.text.mixing.rates import KeptWords
from comix_pl.text.words import bare_words
from comix_pl.training.datamodule import Part
from comix_pl.training.parallel_data import ParallelData

from . import MTDataOptions

log = logging.getLogger(__name__)


class MTData(ParallelData):
    """One side of parallel text as the source, and the other as the target."""

    options: MTDataOptions

    def parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        return self._mixed_parts if self.options.mixed else super().parts()

    @cached_property
    def _mixed_parts(self) -> tuple[Part[Parallel], Part[Parallel]]:
        """Make the matrix side of each pair code-mixed: once, and the same whatever the seed."""
        mixer = self.resources.mixer
        random = Random(0)
        kept = KeptWords(self.inputs.mixed_texts, (pair.english for pair in self.resources.pairs))
        common = self._common_words()

        def mix(pair: Parallel) -> Parallel:
            if common and common.is_mixed_enough(pair):
                return pair
            return replace(pair, matrix=mixer.mix(pair, kept, random, common))

        def mixed(part: Part[Parallel]) -> Part[Parallel]:
            pairs = [mix(part[number]) for number in range(len(part))]
            corpus = PreparedCorpus.of(pairs)
            usable = self.without_held_out(corpus)
            if common:
                usable = usable[[common.suffice_for(pairs[number]) for number in usable]]
            return Part(corpus, usable)

        plain_train, plain_validation = super().parts()
        train = mixed(plain_train)
        if not len(train):
            raise ComixError("no parallel pair has only common words; raise --data.common_words")
        if common:
            message = "%d of %d parallel pairs keep a rare word when mixed, and are left out"
            log.info(message, len(plain_train) - len(train), len(plain_train))
        return train, mixed(plain_validation)

    @property
    def has_validation(self) -> bool:
        return bool(len(self.parts()[1]))

    def _common_words(self) -> CommonWords | None:
        """The matrix words that a target may have. A source may have any."""
        if not self.options.common_words or self.inputs.pair.writes_english:
            return None
        uses = Counter(word for mixed, _ in self.inputs.mixed_texts for word in bare_words(mixed))
        repeated = (word for word, count in uses.items() if count > 1)
        return CommonWords(self.resources.pairs, self.options.common_words, repeated)

    @property
    def _direction(self) -> tuple[str, str]:
        """The names of the source side and of the target side."""
        return ("matrix", "english") if self.inputs.pair.writes_english else ("english", "matrix")

    def sides(self, example: Parallel) -> tuple[list[Word], list[Word]]:
        source, target = (getattr(example, side).words for side in self._direction)
        return self.tokenizer.words(source), self.tokenizer.words(target)

    def sizes(self, part: Part[Parallel]) -> Integers:
        """[examples, 3]: the source's text channel, its phonetic one, and the target's pieces."""
        source_side, target_side = self._direction
        source_text, source_phonetic = self.side_lengths(part, source_side)
        target_text, _ = self.side_lengths(part, target_side)
        text_framing, phonetic_framing = self.tokenizer.lengths([])  # the special tokens
        columns = [source_text + text_framing, source_phonetic + phonetic_framing, target_text]
        return numpy.stack(columns, axis=1)

    def collate(self, examples: list[Parallel], random: Random, share: slice) -> Batch:
        sources, targets = zip(*map(self.sides, examples[share]), strict=True)
        return Batch(Source.of(self.tokenizer, sources), DecoderTarget.of(self.tokenizer, targets))
