"""Fine-tuning's data: the task's examples, and any that an earlier step generated."""

import logging
from dataclasses import replace
from functools import cached_property
from itertools import chain
from random import Random

from comix_pl.data.batching import Integers
from comix_pl.examples import Example, Labelled, Synthetic, Translation
from comix_pl.method.losses import WHOLE
from comix_pl.prediction.model import HeadConfig
from comix_pl.prediction.tasks.labelling import Labelling
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window
from comix_pl.text.orthography import Spellings
from comix_pl.training.datamodule import Part
from comix_pl.training.loaders import Loader, chunks, stream_loader
from comix_pl.training.task_data import TaskData

from . import FinetuneDataOptions

log = logging.getLogger(__name__)


class FinetuneData(TaskData):
    """The task's examples. With no validations, nothing is set aside for them."""

    options: FinetuneDataOptions

    @property
    def tasks(self) -> dict[str, AnyTask]:
        return {self.task_name: self.task}

    def heads(self) -> dict[str, HeadConfig]:
        task = self.task
        if not isinstance(task, Labelling):
            return super().heads()
        examples = list(chain(*self.examples))
        return {self.task_name: task.head_config(examples, self.inputs.known_labels)}

    def test_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self.inputs.splits.test, self.task_name))

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        splits = self.inputs.splits
        train = splits.train if self.options.validations else splits.unvalidated
        return [*train, *self._usable_generated], splits.validation

    @cached_property
    def _usable_generated(self) -> list[Example]:
        """The generated examples that suit this task and hold no validation or test text."""
        spec = TASKS[self.inputs.task]
        splits = self.inputs.splits
        fitting: list[Example] = []
        if spec.model == "encoder":  # a generated example's target is its label
            labels = {example.label for example in splits.train if type(example) is Labelled}
            for example in self.generated:
                if example.target in labels:
                    fitting.append(Labelled(example.source, example.target))
        else:
            for example in self.generated:
                if not isinstance(example, Synthetic):
                    fitting.append(example)
                elif spec.is_parallel:  # a synthetic pair's source is English
                    if self.inputs.pair.writes_english:
                        fitting.append(Translation(example.target, example.source))
                    else:
                        fitting.append(example)
        return self.inputs.splitter.drop_overlap(fitting, splits.validation + splits.test)

    @cached_property
    def _spellings(self) -> dict[Word, list[Word]]:
        """For each matrix word, the spellings that the task's text has of it, once each."""
        spellings = Spellings(self.inputs.mixed_texts)
        tokenizer = self.tokenizer
        typed = {word for mixed, _ in self.inputs.mixed_texts for word in mixed.split()}
        by_word = {}
        for word in sorted(typed):
            variants = spellings.variants(word)
            if word in variants:
                tokenized = tokenizer.word(word)
                by_word[tokenized] = tokenizer.words(sorted(variants.keys() & typed))
        return by_word

    def batch(
        self, part: Part[Window], numbers: Integers, seed: str, share: slice = WHOLE
    ) -> object:
        if not self.options.respell or part is self.validation:
            return super().batch(part, numbers, seed, share)
        random = Random(seed)
        windows = [self._respelled(part[number], random) for number in numbers]
        return self.collate(windows, random, share)

    def _respelled(self, window: Window, random: Random) -> Window:
        """Respell source words at random, unless that makes the window too long."""
        words = [
            random.choice(self._spellings[word])
            if word in self._spellings and random.random() < self.options.respell
            else word
            for word in window.words
        ]
        fits = self.tokenizer.source_length(words) <= self.max_length
        return replace(window, words=words) if fits else window

    def plan(self) -> None:
        self.inputs.log_notes(bool(self.validations))
        if self._usable_generated:
            log.info("an earlier step made %d more training examples", len(self._usable_generated))
        if unused := len(self.generated) - len(self._usable_generated):
            log.info("%d that it made hold evaluation text or are not for this task", unused)
        super().plan()
