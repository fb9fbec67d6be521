"""Labels for a text or for a pair of texts: one, or with multi-label data any number."""

import math
from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy
from numpy.typing import NDArray

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, MultiLabelled, classes_of
from comix_pl.formats.examples.label_sets import with_known_labels
from comix_pl.metrics import Score
from comix_pl.metrics.labels import confusion, label_scores, label_set_scores
from comix_pl.prediction.linear import Blend, Hashes, text_features
from comix_pl.prediction.model import Floats, HeadConfig
from comix_pl.prediction.tasks.labelling import Labelling, Scales
from comix_pl.prediction.tasks.task import Outcome, Prediction
from comix_pl.prediction.windows import Window, truncate
from comix_pl.text.labels import LABEL_SEPARATOR, respelled
from comix_pl.text.preparation import prepared_text

Classified = TypeVar("Classified", Labelled, Inference)
Text = TypeVar("Text", str, tuple[str, str])

_FAMILIAR = 0.5  # from this familiarity on, a text's features count in full
_LEAST_FAMILIAR = 0.05  # above zero, so that the labels keep their order


class Classifier(Labelling[Classified, Text, Prediction], ABC):
    separator = LABEL_SEPARATOR

    def check_member(self, member: Self) -> None:
        super().check_member(member)
        if member.multi_label != self.multi_label:
            raise ComixError("an ensemble cannot join a multi-label model to a single-label one")

    @property
    def multi_label(self) -> bool:
        return self.head.multi_label

    def head_config(self, examples: Sequence[Classified], known: Sequence[str] = ()) -> HeadConfig:
        labels = tuple(sorted(set(known).union(*map(classes_of, examples))))
        if len(labels) < 2:
            raise ComixError(f"every training example has the label {''.join(labels)!r}")
        multi_label = isinstance(examples[0], MultiLabelled)
        return HeadConfig("SequenceClassification", labels, multi_label=multi_label)

    def windows(self, example: Classified) -> list[Window]:
        return [replace(self.read(self.input_of(example))[0], target=classes_of(example))]

    def target(self, window: Window) -> tuple[NDArray[Any]]:
        flags = numpy.array([label in window.target for label in self.labels])
        return (flags if self.multi_label else numpy.array(self.labels.index(*window.target)),)

    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        return logits[0]

    @staticmethod
    def linear_input(text: str | tuple[str, str], steps: Sequence[str]) -> list[str]:
        fields = [text] if isinstance(text, str) else text
        return [prepared_text(field, steps) for field in fields]

    def _linear_logits(self, blend: Blend, texts: Sequence[Text]) -> list[Floats]:
        inputs = [self.linear_input(text, blend.preparation) for text in texts]
        return list(blend.linear.text_logits(inputs))

    def linear_rows(
        self, examples: Sequence[Classified], steps: Sequence[str]
    ) -> list[tuple[list[Hashes], Sequence[str]]]:
        return [
            (text_features(self.linear_input(self.input_of(example), steps)), classes_of(example))
            for example in examples
        ]

    def evidence(
        self, texts: Sequence[Any], batch_size: int = 32, needed: Scales = (1, 1)
    ) -> list[Floats]:
        """The less familiar a text, the less its logits count, which lowers its confidence.

        Not so for several labels: there, smaller logits would make every absent label likelier.
        """
        evidence = super().evidence(texts, batch_size, needed)
        blend = self.blend
        if not blend or blend.is_format_2 or not texts:
            return evidence
        table = numpy.array(evidence)  # [texts, labels, 2]
        inputs = [self.linear_input(text, blend.preparation) for text in texts]
        familiarity = blend.linear.familiarity(inputs)
        if needed[1]:
            # TF-IDF makes much of the few n-grams that an unfamiliar text has by chance.
            trust = (familiarity / _FAMILIAR).clip(max=1) ** 2
            bias = blend.linear.bias
            linear_logits = bias + trust[:, None] * (table[..., 1] - bias)
            table = numpy.stack([table[..., 0], linear_logits], -1)
        if not blend.multi_label:
            table = table * familiarity.clip(min=_LEAST_FAMILIAR)[:, None, None]
        return list(table)

    def scale_loss(
        self, examples: Sequence[Classified], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        table, labels = numpy.array(evidence, float), self.labels
        given = numpy.array([[label in classes_of(e) for label in labels] for e in examples])

        def loss(scales: Scales) -> float:
            logits = table @ scales
            if self.multi_label:
                return -float(self._log_chances(numpy.where(given, logits, -logits)).sum())
            return -float(self._log_chances(logits)[given].sum())

        return loss

    def _log_chances(self, logits: Floats) -> Floats:
        if self.multi_label:
            return -numpy.logaddexp(0, -logits)
        return logits - numpy.logaddexp.reduce(logits, 1, keepdims=True)

    def outcomes(
        self, texts: Sequence[Text], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]:
        table = numpy.exp(self._log_chances(numpy.array(evidence, float) @ scales))
        labels, multi_label, outcomes = self.labels, self.multi_label, []
        for text, row in zip(texts, table, strict=True):
            if not "".join(text).strip():
                outcomes.append(Outcome([] if multi_label else "", None, row * math.nan))
            elif multi_label:
                given = [label for label, chance in zip(labels, row, strict=True) if chance >= 0.5]
                outcomes.append(Outcome(given, float((0.5 + abs(row - 0.5)).prod()), row))
            else:
                outcomes.append(Outcome(labels[row.argmax()], float(row.max()), row))
        return outcomes

    @staticmethod
    def reference(example: Classified) -> Prediction:
        return list(example.labels) if isinstance(example, MultiLabelled) else example.label

    def score(
        self, outputs: Sequence[Prediction], examples: Sequence[Classified]
    ) -> dict[str, Score]:
        if self.multi_label:
            gold = [respelled(classes_of(example), self.labels) for example in examples]
            return label_set_scores(outputs, gold)
        return label_scores(list(map(str, outputs)), self._gold(examples))

    def confusion(
        self, outputs: Sequence[Prediction], examples: Sequence[Classified]
    ) -> dict[str, dict[str, int]]:
        return {} if self.multi_label else confusion(list(map(str, outputs)), self._gold(examples))

    def _gold(self, examples: Sequence[Classified]) -> list[str]:
        """The right labels as the model spells them, so that another set can be scored too."""
        return respelled([example.label for example in examples], self.labels)

    def _words(self, text: str) -> list[str]:
        return prepared_text(text, self.tokenizer.preparation).split()


class TextClassifier(Classifier[Labelled, str]):
    name = "classification"
    fields = ("text",)

    def with_model_labels(self, examples: list[Labelled]) -> list[Labelled]:
        """A small file may not show by itself that it is multi-label."""
        if self.multi_label:
            return [with_known_labels(example, self.labels) for example in examples]
        if any(len(classes_of(example)) > 1 for example in examples):
            raise ComixError("these texts have several labels each, but the model gives one")
        return examples

    def read(self, text: str) -> list[Window]:
        words = self.tokenizer.words(self._words(text))
        kept = truncate(self.tokenizer, words, self.limit)
        return [Window(kept, cut=kept != words)]

    @staticmethod
    def input_of(example: Labelled) -> str:
        return example.text


class Sentiment(TextClassifier):
    name = "sentiment"


class NLI(Classifier[Inference, tuple[str, str]]):
    name = "nli"
    fields = ("premise", "hypothesis")

    def read(self, text: tuple[str, str]) -> list[Window]:
        """The premise gives way first, until it is down to half of the room."""
        tokenizer = self.tokenizer
        premise, hypothesis = (tokenizer.words(self._words(part)) for part in text)
        whole = [*premise, tokenizer.separator, *hypothesis]
        if tokenizer.source_length(whole) <= self.limit:
            return [Window(whole)]
        room = max(self.limit // 2, self.limit - tokenizer.source_length(premise))
        tail = [tokenizer.separator, *truncate(tokenizer, hypothesis, room)]
        return [Window([*truncate(tokenizer, premise, self.limit, tail), *tail], cut=True)]

    @staticmethod
    def input_of(example: Inference) -> tuple[str, str]:
        return example.premise, example.hypothesis
