"""Labels for a text or for a pair of texts: one, or with multi-label data any number."""

import math
from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, Self, TypeVar, cast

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
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window, truncate
from comix_pl.text.labels import LABEL_SEPARATOR, respelled
from comix_pl.text.preparation import prepared_text

Classified = TypeVar("Classified", Labelled, Inference)
Text = TypeVar("Text", str, tuple[str, str])

_FAMILIAR = 0.5  # from this familiarity on, a text's features count in full
_ENGLISH_FAMILIAR = 0.8  # the share of an English text's words that English rows usually have
_LEAST_FAMILIAR = 0.05  # above zero, so that the labels keep their order
_EVEN_ODDS = 0.5  # from this probability on, a multi-label classifier gives a label


class Classifier(Labelling[Classified, Text, Prediction], ABC):
    """Labels an input as a whole. Its evidence for an input is [labels, 2]."""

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
        window = self.read(self.input_of(example))[0]
        return [replace(window, target=classes_of(example))]

    def target(self, window: Window) -> tuple[NDArray[Any]]:
        """The number of the right label; or for multi-label data, [labels] flags."""
        if self.multi_label:
            return (numpy.array([label in window.target for label in self.labels]),)
        return (numpy.array(self.labels.index(*window.target)),)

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

    @property
    def off_topic_level(self) -> float | None:
        """The `top_logit` below which a text fits no label, if every member has such a level."""
        levels = [member.blend and member.blend.off_topic_level for member in self.members]
        if None in levels:
            return None
        return fmean(cast(list[float], levels))

    def _weigh_familiarity(self, texts: Sequence[Any], evidence: Sequence[Floats]) -> Floats:
        """[texts, labels, 2 x members]: the evidence, scaled down where a text is unfamiliar.

        That lowers its confidence. A multi-label model's logits are not scaled as a whole, because
        smaller logits would make every absent label likelier.
        """
        table = numpy.array(evidence, float)
        for number, member in enumerate(self.members[: table.shape[2] // 2]):
            blend = member.blend
            if not blend or blend.is_format_2:
                continue
            inputs = [self.linear_input(text, blend.preparation) for text in texts]
            word_share, character_share = blend.linear.familiarity(inputs)
            familiarity = numpy.maximum(word_share, character_share)[:, None]
            columns = table[..., 2 * number : 2 * number + 2]  # a view
            # TF-IDF makes much of the few n-grams that an unfamiliar text has by chance.
            trust = (familiarity / _FAMILIAR).clip(max=1) ** 2
            bias = blend.linear.bias
            columns[..., 1] = bias + trust * (columns[..., 1] - bias)
            if blend.has_english_rows:  # whose n-grams mislead on mixed text
                weight = ((word_share / _ENGLISH_FAMILIAR) ** 2).clip(_LEAST_FAMILIAR, 1)
                columns[..., 1] *= weight[:, None]
            if not blend.multi_label:
                columns *= familiarity.clip(min=_LEAST_FAMILIAR)[..., None]
        return table

    def scale_loss(
        self, examples: Sequence[Classified], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        table = self._weigh_familiarity(list(map(self.input_of, examples)), evidence)
        labels = self.labels
        is_right = numpy.array(
            [[label in classes_of(example) for label in labels] for example in examples]
        )

        def loss(scales: Scales) -> float:
            logits = table @ scales
            if self.multi_label:
                right_logits = numpy.where(is_right, logits, -logits)
                return -float(self._log_probabilities(right_logits).sum())
            return -float(self._log_probabilities(logits)[is_right].sum())

        return loss

    def _log_probabilities(self, logits: Floats) -> Floats:
        """The log-softmax of [texts, labels] logits, or for multi-label data the log-sigmoid."""
        if self.multi_label:
            return -numpy.logaddexp(0, -logits)
        return logits - numpy.logaddexp.reduce(logits, 1, keepdims=True)

    def outcomes(
        self, texts: Sequence[Text], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]:
        logits = self._weigh_familiarity(texts, evidence) @ scales
        top_logits = (numpy.array(evidence, float) @ scales).max(1).tolist()
        table = numpy.exp(self._log_probabilities(logits))  # [texts, labels]
        head = self.head
        outcomes = []
        for text, probabilities, top_logit in zip(texts, table, top_logits, strict=True):
            is_blank = not "".join(text).strip()
            if is_blank:
                no_label: Prediction = [] if head.multi_label else ""
                outcomes.append(Outcome(no_label, probabilities=probabilities * math.nan))
            elif head.multi_label:
                outcomes.append(_label_set_outcome(head.labels, probabilities))
            else:
                label = head.labels[probabilities.argmax()]
                confidence = float(probabilities.max())
                outcomes.append(Outcome(label, confidence, probabilities, top_logit=top_logit))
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
        return label_scores(list(map(str, outputs)), self._gold_labels(examples))

    def confusion(
        self, outputs: Sequence[Prediction], examples: Sequence[Classified]
    ) -> dict[str, dict[str, int]]:
        if self.multi_label:
            return {}
        return confusion(list(map(str, outputs)), self._gold_labels(examples))

    def _gold_labels(self, examples: Sequence[Classified]) -> list[str]:
        """The right labels as the model spells them, so that another set can be scored too."""
        return respelled([example.label for example in examples], self.labels)

    def _words(self, text: str) -> list[Word]:
        return self.tokenizer.words(prepared_text(text, self.tokenizer.preparation).split())


def _label_set_outcome(labels: Sequence[str], probabilities: Floats) -> Outcome:
    """Give each label that is as likely as not. The confidence is that of all these decisions."""
    chosen = [
        label
        for label, probability in zip(labels, probabilities, strict=True)
        if probability >= _EVEN_ODDS
    ]
    decision_probabilities = _EVEN_ODDS + abs(probabilities - _EVEN_ODDS)  # p, or else 1 - p
    return Outcome(chosen, float(decision_probabilities.prod()), probabilities)


class TextClassifier(Classifier[Labelled, str]):
    """Labels a single text, of which the transformer reads as much as fits."""

    name = "classification"
    fields = ("text",)

    def with_model_labels(self, examples: list[Labelled]) -> list[Labelled]:
        """Read a test file's labels as sets if the model is multi-label, or else refuse sets.

        A small file may not show by itself that it is multi-label.
        """
        if self.multi_label:
            return [with_known_labels(example, self.labels) for example in examples]
        if any(len(classes_of(example)) > 1 for example in examples):
            raise ComixError("these texts have several labels each, but the model gives one")
        return examples

    def read(self, text: str) -> list[Window]:
        words = self._words(text)
        kept = truncate(self.tokenizer, words, self.limit)
        return [Window(kept, cut=kept != words)]

    @staticmethod
    def input_of(example: Labelled) -> str:
        return example.text


class Sentiment(TextClassifier):
    name = "sentiment"


class NLI(Classifier[Inference, tuple[str, str]]):
    """Natural language inference: labels how a hypothesis relates to a premise."""

    name = "nli"
    fields = ("premise", "hypothesis")

    def read(self, text: tuple[str, str]) -> list[Window]:
        """If the pair does not fit, cut the premise first, down to half of the room."""
        tokenizer = self.tokenizer
        premise, hypothesis = map(self._words, text)
        whole = [*premise, tokenizer.separator, *hypothesis]
        if tokenizer.source_length(whole) <= self.limit:
            return [Window(whole)]
        hypothesis_room = max(self.limit // 2, self.limit - tokenizer.source_length(premise))
        tail = [tokenizer.separator, *truncate(tokenizer, hypothesis, hypothesis_room)]
        kept_premise = truncate(tokenizer, premise, self.limit, beside=tail)
        return [Window([*kept_premise, *tail], cut=True)]

    @staticmethod
    def input_of(example: Inference) -> tuple[str, str]:
        return example.premise, example.hypothesis
