"""The base of the tasks whose answer a model writes."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Self

import torch
from torch import Tensor
from tqdm import tqdm

from comix_pl import metrics
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.metrics import Score
from comix_pl.models.stock.generators import StockGenerator
from comix_pl.models.tokenizer import Word
from comix_pl.objectives.batches import Batch, Source
from comix_pl.objectives.targets import Target
from comix_pl.objectives.windows import Window
from comix_pl.tasks.generation.search import beam_search
from comix_pl.tasks.task import Task

_USUAL_LENGTH = 32
_USUAL_FRAME = 2  # special tokens


class Generation(Task[Translation, str, str]):
    """Decodes with the settings that were saved with the (first) model."""

    generative = True
    fields = ("source",)
    members: list[Any]

    def check_member(self, member: Self) -> None:
        if not (self.model.family and member.model.family):
            raise ComixError("only encoder-decoders of the known families generate as an ensemble")
        if member.tokenizer.subwords.get_vocab() != self.tokenizer.subwords.get_vocab():
            raise ComixError("the members of an ensemble that generates need one vocabulary")
        if member.model.languages != self.model.languages:
            raise ComixError("the members of an ensemble must write the same language")

    @property
    def limit(self) -> int:
        return min([super().limit, *(member.limit for member in self.members[1:])])

    def read(self, text: str) -> list[Word]:
        return self.tokenizer.words(text.split())

    @abstractmethod
    def longest_output(self, length: int) -> int:
        """How many pieces to allow for a source of so many."""

    def windows(self, example: Translation) -> list[Window]:
        return [Window(self.read(example.source), self.tokenizer.words(example.target.split()))]

    def batch(self, windows: Sequence[Window]) -> Batch:
        source = Source.of(self.tokenizer, [window.words for window in windows])
        return Batch(source, Target.of(self.tokenizer, [window.target for window in windows]))

    def every_score(
        self, outputs: Sequence[str], examples: Sequence[Translation], scheme: str
    ) -> dict[str, Score]:
        return metrics.score(outputs, [example.target for example in examples], scheme=scheme)

    def _encode(self, texts: Sequence[str]) -> dict[str, Tensor]:
        source = self._source(texts)
        return self.model.generation_inputs(source.ids, source.attention_mask)

    def _source(self, texts: Sequence[str]) -> Source:
        return Source.of(self.tokenizer, [self.read(text) for text in texts])

    @staticmethod
    def input_of(example: Translation) -> str:
        return example.source

    @staticmethod
    def reference(example: Translation) -> str:
        return example.target

    def _length(self, words: Sequence[str]) -> int:
        """In the longest channel of any member."""
        return max(m.tokenizer.source_length(m.tokenizer.words(words)) for m in self.members)

    def _write(self, texts: Iterable[str], beams: int | None, batch_size: int) -> dict[str, str]:
        """An output for each distinct text."""
        lengths = {text: min(self._length(text.split()), self.limit) for text in texts}
        todo = sorted(lengths, key=lambda text: -lengths[text])
        done: dict[str, str] = {}
        with tqdm(desc="generating", total=len(todo), delay=2, leave=False) as bar:
            while len(done) < len(todo):
                # Fewer long texts, which would pad the rest and fill the memory.
                fitting = batch_size * _USUAL_LENGTH // lengths[todo[len(done)]]
                some = todo[
                    len(done) : len(done) + max(min(batch_size, fitting), batch_size // 4, 1)
                ]
                done |= zip(some, self._generate(some, beams), strict=True)
                bar.update(len(some))
        return done

    def _generate(self, texts: Sequence[str], beams: int | None) -> list[str]:
        net = self.model.net
        readers = []
        for member in self.members:
            source = member._source(texts).to(net.device)
            readers.append((member.model, source.ids, source.attention_mask))
        # A long prompt is no reason for a long output.
        prompt = max(self._length([]) - _USUAL_FRAME, 0)
        lengths = (self._length(text.split()) - prompt for text in texts)
        beams = beams or net.generation_config.num_beams
        limits = [min(self.longest_output(n), self.model.positions - 1) for n in lengths]
        with torch.autocast(net.device.type, enabled=False):  # as a loaded model would run
            if isinstance(self.model, StockGenerator):
                outputs = self.model.generate(*readers[0][1:], limits, beams)
            else:
                outputs = beam_search(readers, limits, beams)
        return [self.tokenizer.decode(output) for output in outputs]
