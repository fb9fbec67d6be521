"""One label for a text (sentiment) or for a pair of texts (NLI)."""

from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled
from comix_pl.metrics import Score
from comix_pl.metrics.labels import confusion, label_scores
from comix_pl.models.encoder import Encoder
from comix_pl.models.heads import HeadConfig
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import Batch, LossOutput, Source
from comix_pl.objectives.windows import Window, truncate
from comix_pl.tasks.task import Input
from comix_pl.tasks.understanding import Understanding
from comix_pl.text.labels import respelled

Classified = TypeVar("Classified", Labelled, Inference)


@dataclass
class Classes:
    task: str
    labels: Tensor

    def reads(self, source: Source) -> Tensor:
        first = torch.zeros_like(source.attention_mask)
        first[:, 0] = True
        return first

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        logits = model.heads[self.task](states)
        loss = functional.cross_entropy(logits, self.labels, label_smoothing=smoothing)
        return LossOutput(
            loss, len(logits), accuracy=(logits.argmax(1) == self.labels).float().mean()
        )


class Classifier(Understanding[Classified, Input, str], ABC):
    def head_config(self, examples: Sequence[Classified]) -> HeadConfig:
        labels = tuple(sorted({example.label for example in examples}))
        if len(labels) < 2:
            raise ComixError(f"every training example has the label {labels[0]!r}")
        return HeadConfig("SequenceClassification", labels)

    def windows(self, example: Classified) -> list[Window]:
        return [replace(self.read(self.input_of(example))[0], target=example.label)]

    def batch(self, windows: Sequence[Window]) -> Batch:
        labels = torch.tensor([self.labels.index(window.target) for window in windows])
        source = Source.of(self.tokenizer, [window.words for window in windows])
        return Batch(source, Classes(self.name, labels), task=self.name)

    def gather(self, windows: Sequence[Window], logits: Sequence[Tensor]) -> Tensor:
        return logits[0]

    def decide(self, text: Any, logits: Tensor) -> str:
        return self.labels[logits.argmax()] if "".join(text).strip() else ""

    @staticmethod
    def reference(example: Classified) -> str:
        return example.label

    def score(self, outputs: Sequence[str], examples: Sequence[Classified]) -> dict[str, Score]:
        return label_scores(outputs, self._gold(examples))

    def confusion(
        self, outputs: Sequence[str], examples: Sequence[Classified]
    ) -> dict[str, dict[str, int]]:
        return confusion(outputs, self._gold(examples))

    def _gold(self, examples: Sequence[Classified]) -> list[str]:
        """The right labels as the model spells them, so that another set can be scored too."""
        return respelled([example.label for example in examples], self.labels)


class Sentiment(Classifier[Labelled, str]):
    name = "sentiment"
    fields = ("text",)

    def read(self, text: str) -> list[Window]:
        words = self.tokenizer.words(text.split())
        kept = truncate(self.tokenizer, words, self.limit)
        return [Window(kept, cut=kept != words)]

    @staticmethod
    def input_of(example: Labelled) -> str:
        return example.text


class NLI(Classifier[Inference, tuple[str, str]]):
    name = "nli"
    fields = ("premise", "hypothesis")

    def read(self, text: tuple[str, str]) -> list[Window]:
        """The premise gives way first, until it is down to half of the room."""
        tokenizer = self.tokenizer
        premise, hypothesis = (tokenizer.words(part.split()) for part in text)
        whole = [*premise, tokenizer.separator, *hypothesis]
        if tokenizer.source_length(whole) <= self.limit:
            return [Window(whole)]
        room = max(self.limit // 2, self.limit - tokenizer.source_length(premise))
        tail = [tokenizer.separator, *truncate(tokenizer, hypothesis, room)]
        return [Window([*truncate(tokenizer, premise, self.limit, tail), *tail], cut=True)]

    @staticmethod
    def input_of(example: Inference) -> tuple[str, str]:
        return example.premise, example.hypothesis
