"""A tag for every word: entities, languages or any other labelling."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy
from numpy.typing import NDArray

from comix_pl.examples import Tokens
from comix_pl.inference import crf
from comix_pl.inference.models import Floats, HeadConfig
from comix_pl.linear.model import LinearModel
from comix_pl.metrics import Score
from comix_pl.metrics.entities import tag_scores
from comix_pl.tasks.labelling.base import Labelling, Scales
from comix_pl.tasks.task import Outcome
from comix_pl.text.punctuation import Punctuation
from comix_pl.tokenizing.windows import Window, slide, stitch

# A text, which is split at spaces, or its tokens.
Sentence = str | Sequence[str]
_OVERLAP = 0.25


def tokens_of(text: Sentence) -> Sequence[str]:
    return text.split() if isinstance(text, str) else text


class Tagger(Labelling[Tokens, Sentence, list[str]]):
    name = "ner"
    fields = ("text",)
    takes_tokens = True
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Tokens]) -> HeadConfig:
        tags = {tag for example in examples for tag in example.tags}
        return HeadConfig("TokenClassification", tuple(sorted(tags)), crf=True)

    def read(self, text: Sentence) -> list[Window]:
        return slide(self.tokenizer, self.tokenizer.words(tokens_of(text)), self.limit, _OVERLAP)

    def windows(self, example: Tokens) -> list[Window]:
        return [replace(w, target=example.tags[w.start : w.end]) for w in self.read(example.tokens)]

    def target(self, window: Window) -> tuple[NDArray[numpy.int64], ...]:
        firsts, tags = (
            self.tokenizer.starts(window.words)[:-1],
            map(self.labels.index, window.target),
        )
        return numpy.array(firsts, numpy.int64), numpy.fromiter(tags, numpy.int64)

    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        pairs = zip(windows, logits, strict=True)
        return stitch(windows, [rows[self.tokenizer.starts(w.words)[:-1]] for w, rows in pairs])

    def _linear_models(
        self, train: Sequence[Tokens], labels: Sequence[str]
    ) -> Iterable[LinearModel]:
        from comix_pl.linear.fitting import taggers

        return taggers(train, labels)

    def fit_linear(self, train: Sequence[Tokens], validation: Sequence[Tokens]) -> None:
        super().fit_linear(train, validation)
        punctuation = Punctuation.learn(token for example in train for token in example.tokens)
        self.model.blend = replace(self.model.blend, punctuation=punctuation)

    def _linear_logits(self, linear: LinearModel, texts: Sequence[Sentence]) -> list[Floats]:
        return linear.word_logits(list(map(tokens_of, texts)))

    def _transitions(self) -> Floats:
        """[labels + 2, labels, scales], blended as the evidence is. No CRF counts as zeros."""
        count = len(self.labels)
        table = numpy.zeros((count + 2, count, 2 * len(self.members)))
        for number, member in enumerate(self.members):
            if member.has_transformer and member.head.crf:
                table[..., 2 * number] = member.model.transitions(self.name)
            if member.blend:
                table[:count, :, 2 * number + 1] = member.blend.linear.transitions
        return table

    def _loss(
        self, examples: Sequence[Tokens], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        transitions, labels, batches = self._transitions(), self.labels, []
        for numbers, table in crf.batches(evidence):
            tags = [list(map(labels.index, examples[n].tags)) for n in numbers]
            batches.append((table.astype(float), numpy.array(tags)))

        def loss(scales: Scales) -> float:
            blended = transitions @ scales
            return -sum(crf.log_likelihoods(t @ scales, tags, blended).sum() for t, tags in batches)

        return loss

    def outcomes(
        self, texts: Sequence[Sentence], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]:
        logits = [own.astype(float) @ scales for own in evidence]
        labels, decoded = self.labels, crf.decode(logits, self._transitions() @ scales)
        return [
            Outcome([labels[number] for number in path], chance if path else None, rows)
            for path, chance, rows in decoded
        ]

    @staticmethod
    def input_of(example: Tokens) -> Sentence:
        return example.tokens

    @staticmethod
    def reference(example: Tokens) -> list[str]:
        return list(example.tags)

    def score(self, outputs: Sequence[list[str]], examples: Sequence[Tokens]) -> dict[str, Score]:
        return tag_scores(outputs, [example.tags for example in examples])


class PartsOfSpeech(Tagger):
    name = "pos"


class WordLanguages(Tagger):
    name = "lid"
