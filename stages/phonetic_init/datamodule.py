"""The text that a new phonetic channel takes its pieces from, and trains on."""

from collections.abc import Sequence
from functools import cached_property
from random import Random

from comix_pl.examples import Example, Labelled, texts_of
from comix_pl.formats.examples.bitext import text_of
from comix_pl.method.losses import Batch
from comix_pl.method.mlm import mlm_batch
from comix_pl.method.phonetic import denoising_batch
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.windows import Window, slide
from comix_pl.text.words import text_keys
from comix_pl.training.task_data import TaskData

from . import PhoneticDataOptions


class PhoneticInitData(TaskData):
    """The task's code-mixed text, masked. With no budget, a decoder gets the task itself."""

    options: PhoneticDataOptions

    @property
    def masks_words(self) -> bool:
        return self.options.trains or not self.tokenizer.generative

    @property
    def tasks(self) -> dict[str, AnyTask]:
        """A fine-tuned model that is not trained here can still do its task."""
        keeps_task = not self.options.trains and self.model.task == self.task_name
        return {self.task_name: self.task} if keeps_task else {}

    @property
    def set_names(self) -> list[str]:
        return super().set_names if self.options.text == "task" else list(self.inputs.parallel)

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        train, validation = super().examples
        if self.options.text == "parallel":
            train = self._matrix_side
        return train, validation

    @cached_property
    def _matrix_side(self) -> list[Example]:
        """The parallel text's romanized sentences, less any held-out ones, with empty labels."""
        inputs = self.inputs
        rows = (row for corpus in inputs.preparations for row in corpus.rows())
        texts = (inputs.romanizer(text_of(matrix)) for _, matrix in rows)
        return [
            Labelled(text, "")
            for text in texts
            if inputs.splits.held_out.isdisjoint(text_keys(text))
        ]

    @property
    def training_text(self) -> list[str]:
        train, _ = self.examples
        return [text for example in train for text in texts_of(example)]

    def windows(self, examples: Sequence[Example]) -> list[Window]:
        if not self.masks_words:
            return super().windows(examples)
        mixed = slice(None)  # which of an example's texts are code-mixed
        if self.tokenizer.generative:
            mixed = slice(1) if self.inputs.pair.writes_english else slice(-1, None)
        texts = dict.fromkeys(text for example in examples for text in texts_of(example)[mixed])
        room = self.max_length - len(self.tokenizer.special_tokens.target_prefix)
        return [
            Window(window.words, window.words if self.tokenizer.generative else None)
            for text in texts
            for window in slide(self.tokenizer, self.tokenizer.words(text.split()), room)
        ]

    def collate(self, examples: list[Window], random: Random, share: slice) -> Batch:
        if not self.masks_words:
            return super().collate(examples, random, share)
        if self.tokenizer.generative:
            sentences = [window.words for window in examples]
            return denoising_batch(self.tokenizer, sentences, self.options.mask_rate, random, share)
        return mlm_batch(self.tokenizer, examples, self.options.mask_rate, random, share)
