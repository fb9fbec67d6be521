"""The base of the tasks whose answer a model writes."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from comix_pl import metrics
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.logs import progress
from comix_pl.metrics import Score
from comix_pl.prediction.model import EnsembleWriter, Writer
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tasks.task import Task
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window

_USUAL_LENGTH = 32
_USUAL_FRAME = 2  # special tokens


class Generation(Task[Translation, str, str]):
    """Decodes with the settings that were saved with the (first) model."""

    fields = ("source",)
    model: Writer

    def check_member(self, member: Self) -> None:
        if not all(isinstance(task.model, EnsembleWriter) for task in (self, member)):
            raise ComixError(
                "only encoder-decoders of the known families generate as an ensemble, and "
                "not their exports"
            )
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

    def every_score(
        self, outputs: Sequence[str], examples: Sequence[Translation], scheme: str
    ) -> dict[str, Score]:
        return metrics.score(outputs, [example.target for example in examples], scheme=scheme)

    def _sentences(self, texts: Sequence[str]) -> list[list[Word]]:
        return list(map(self.read, texts))

    @staticmethod
    def input_of(example: Translation) -> str:
        return example.source

    @staticmethod
    def reference(example: Translation) -> str:
        return example.target

    def _length(self, words: Sequence[str]) -> int:
        """In the longest channel of any member."""
        return max(m.tokenizer.source_length(m.tokenizer.words(words)) for m in self.members)

    def _decoding(self, beams: int | None) -> Decoding:
        return replace(self.model.decoding, beams=beams or self.model.decoding.beams)

    def _write(self, texts: Iterable[str], decoding: Decoding, batch_size: int) -> dict[str, str]:
        """An output for each distinct text."""
        lengths = {text: min(self._length(text.split()), self.limit) for text in texts}
        todo = sorted(lengths, key=lambda text: -lengths[text])
        done: dict[str, str] = {}
        with progress(desc="generating", total=len(todo), delay=2, leave=False) as bar:
            while len(done) < len(todo):
                # Fewer long texts, which would pad the rest and fill the memory.
                fitting = batch_size * _USUAL_LENGTH // lengths[todo[len(done)]]
                some = todo[
                    len(done) : len(done) + max(min(batch_size, fitting), batch_size // 4, 1)
                ]
                done |= zip(some, self._generate(some, decoding), strict=True)
                bar.update(len(some))
        return done

    def _generate(self, texts: Sequence[str], decoding: Decoding) -> list[str]:
        # A long prompt is no reason for a long output.
        prompt = max(self._length([]) - _USUAL_FRAME, 0)
        lengths = (self._length(text.split()) - prompt for text in texts)
        limits = [min(self.longest_output(n), self.tokenizer.positions - 1) for n in lengths]
        sentences = self._sentences(texts)
        if others := [(member.model, member._sentences(texts)) for member in self.members[1:]]:
            assert isinstance(self.model, EnsembleWriter)
            targets = self.model.write_with(others, sentences, limits, decoding)
        else:
            targets = self.model.write(sentences, limits, decoding)
        return list(map(self.tokenizer.decode, targets))
