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
        if not isinstance(task := self.task, Labelling):
            return super().heads()
        examples = list(chain(*self.examples))
        return {self.task_name: task.head_config(examples, self.inputs.known_labels)}

    def test_dataloader(self) -> Loader:
        return stream_loader(lambda: chunks(self.inputs.splits.test, self.task_name))

    @property
    def examples(self) -> tuple[list[Example], list[Example]]:
        splits = self.inputs.splits
        train = splits.train if self.options.validations else splits.unvalidated
        return [*train, *self._usable], splits.validation

    @cached_property
    def _usable(self) -> list[Example]:
        """Those of the generated examples that are for this task, and give no other part away."""
        spec, splits = TASKS[self.inputs.task], self.inputs.splits
        fitting: list[Example] = []
        for one in self.generated:
            if not isinstance(one, Synthetic):
                fitting.append(one)
            elif spec.is_parallel:  # English is its source
                is_reversed = self.inputs.pair.writes_english
                fitting.append(Translation(one.target, one.source) if is_reversed else one)
        if spec.model == "encoder":
            labels = {e.label for e in splits.train if type(e) is Labelled}
            fitting = [Labelled(e.source, e.target) for e in self.generated if e.target in labels]
        return self.inputs.splitter.drop_overlap(fitting, splits.validation + splits.test)

    @cached_property
    def _variants(self) -> dict[Word, list[Word]]:
        """Each matrix word's spellings, once each."""
        spellings, tokenizer = Spellings(self.inputs.mixed_texts), self.tokenizer
        typed = {word for mixed, _ in self.inputs.mixed_texts for word in mixed.split()}
        return {
            tokenizer.word(word): tokenizer.words(sorted(variants.keys() & typed))
            for word in sorted(typed)
            if word in (variants := spellings.variants(word))
        }

    def batch(
        self, part: Part[Window], numbers: Integers, seed: str, share: slice = WHOLE
    ) -> object:
        if not self.options.respell or part is self.validation:
            return super().batch(part, numbers, seed, share)
        random = Random(seed)
        return self.collate([self._respelled(part[n], random) for n in numbers], random, share)

    def _respelled(self, window: Window, random: Random) -> Window:
        words = [
            random.choice(self._variants[word])
            if word in self._variants and random.random() < self.options.respell
            else word
            for word in window.words
        ]
        fits = self.tokenizer.source_length(words) <= self.max_length
        return replace(window, words=words) if fits else window

    def plan(self) -> None:
        self.inputs.log_notes(bool(self.validations))
        if self._usable:
            log.info("an earlier step made %d more training examples", len(self._usable))
        if unused := len(self.generated) - len(self._usable):
            log.info("%d that it made hold evaluation text or are not for this task", unused)
        super().plan()
