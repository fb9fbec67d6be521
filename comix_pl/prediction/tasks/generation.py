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

_USUAL_LENGTH = 32  # in pieces; a batch of longer sources has fewer of them
_USUAL_FRAME = 2  # special tokens around a source; any more are a prompt


class Generation(Task[Translation, str, str]):
    """A task from text to text. It decodes with the settings saved with the (first) model."""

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
        """The words that the model reads of a source."""
        return self.tokenizer.words(text.split())

    @abstractmethod
    def longest_output(self, length: int) -> int:
        """The most pieces to write for a source of `length` pieces."""

    def windows(self, example: Translation) -> list[Window]:
        source = self.read(example.source)
        target = self.tokenizer.words(example.target.split())
        return [Window(source, target)]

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
        """The length of a source in pieces, in the longest channel of any member."""
        text = " ".join(words)
        return max(member.tokenizer.source_length(member.read(text)) for member in self.members)

    def _decoding(self, beams: int | None) -> Decoding:
        return replace(self.model.decoding, beams=beams or self.model.decoding.beams)

    def _write(
        self, texts: Iterable[str], decoding: Decoding, batch_size: int
    ) -> dict[str, list[str]]:
        """Write for each distinct text, longest first. Returns each one's outputs, best first."""
        lengths = {text: min(self._length(text.split()), self.limit) for text in texts}
        order = sorted(lengths, key=lambda text: -lengths[text])
        smallest_batch = max(batch_size // 4, 1)
        outputs: dict[str, list[str]] = {}
        with progress(desc="generating", total=len(order), delay=2, leave=False) as bar:
            while len(outputs) < len(order):
                start = len(outputs)
                # A batch has fewer long texts, which would pad the rest and fill the memory.
                fitting = batch_size * _USUAL_LENGTH // lengths[order[start]]
                size = max(min(batch_size, fitting), smallest_batch)
                batch = order[start : start + size]
                outputs |= zip(batch, self._generate(batch, decoding), strict=True)
                bar.update(len(batch))
        return outputs

    def _generate(self, texts: Sequence[str], decoding: Decoding) -> list[list[str]]:
        """Write the outputs of one batch."""
        # A long prompt is no reason for a long output.
        prompt_length = max(self._length([]) - _USUAL_FRAME, 0)
        lengths = [self._length(text.split()) - prompt_length for text in texts]
        most_pieces = self.tokenizer.positions - 1
        limits = [min(self.longest_output(length), most_pieces) for length in lengths]
        sentences = self._sentences(texts)
        others = [(member.model, member._sentences(texts)) for member in self.members[1:]]
        if others:
            assert isinstance(self.model, EnsembleWriter)
            targets = self.model.write_with(others, sentences, limits, decoding)
        else:
            targets = self.model.write(sentences, limits, decoding)
        return [list(map(self.tokenizer.decode, candidates)) for candidates in targets]
