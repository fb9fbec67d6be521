"""Sentences of the shared parallel text, each with the English that it should be embedded as."""

from collections.abc import Iterable
from functools import cached_property
from random import Random
from typing import NamedTuple

from torch import Tensor

from comix_pl.data.shared_text import SharedText
from comix_pl.errors import ComixError
from comix_pl.method.losses import Batch, EmbeddingTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tasks.classification import TextClassifier
from comix_pl.prediction.tokenizer import Word
from comix_pl.training.datamodule import ExampleData, Part

from . import DistillDataOptions

_VALIDATION_SHARE = 0.05
_MOST_VALIDATION = 200


class Sentence(NamedTuple):
    """A text in either language, and the number of its meaning among `DistillData.english`."""

    words: list[Word]
    meaning: int


class DistillData(ExampleData[Sentence]):
    """Every translation, and a share of the English sentences.

    Attributes:
        embeddings: [len(english), width], the teacher's. The module sets them before training.
    """

    options: DistillDataOptions
    embeddings: Tensor | None = None

    @property
    def text(self) -> SharedText:
        assert self.inputs.shared_text
        return self.inputs.shared_text

    @property
    def set_names(self) -> list[str]:
        return list(self.text.names)

    def training_keys(self) -> Iterable[str]:
        return self.text.keys()

    @cached_property
    def english(self) -> list[list[Word]]:
        """The distinct English sentences, for the teacher to embed."""
        return [self._read(sentence) for sentence in self._translations]

    def parts(self) -> tuple[Part[Sentence], Part[Sentence]]:
        """Validation has the translations of English sentences that are not trained on."""
        translations = list(self._translations.values())
        if len(translations) < 2:
            raise ComixError("distill needs at least two different English sentences")
        random = Random(0)
        count = min(max(int(len(translations) * _VALIDATION_SHARE), 1), _MOST_VALIDATION)
        held_out = set(random.sample(range(len(translations)), count))
        train: list[Sentence] = []
        validation: list[Sentence] = []
        for meaning, texts in enumerate(translations):
            part = validation if meaning in held_out else train
            part += [Sentence(self._read(text), meaning) for text in texts]
            if part is train and random.random() < self.options.english_share:
                train.append(Sentence(self.english[meaning], meaning))
        return Part.whole(train), Part.whole(validation)

    def sides(self, example: Sentence) -> tuple[list[Word], list[Word]]:
        return example.words, []

    def collate(self, examples: list[Sentence], random: Random, share: slice) -> Batch:
        assert self.embeddings is not None
        sentences, meanings = zip(*examples[share], strict=True)
        target = EmbeddingTarget(self.embeddings[list(meanings)])
        return Batch(Source.of(self.tokenizer, sentences), target)

    @cached_property
    def _translations(self) -> dict[str, list[str]]:
        """Each English sentence's translations."""
        by_english: dict[str, list[str]] = {}
        for english, matrix in self.text.pairs:
            by_english.setdefault(english, []).append(matrix)
        return by_english

    def _read(self, text: str) -> list[Word]:
        """A text as a classifier would read it."""
        [window] = TextClassifier(self.model, limit=self.model.positions).read(text)
        return window.words
