"""A tag for every word: entities, languages or any other labelling.

Find a tagger's entities in raw text, with where they stand and how sure they are.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypedDict

import numpy
from numpy.typing import NDArray

from comix_pl.examples import Tokens
from comix_pl.formats.inputs import as_inputs
from comix_pl.metrics import Score
from comix_pl.metrics.entities import entities, marks_ends, marks_entities, tag_scores
from comix_pl.prediction import crf
from comix_pl.prediction.linear import Blend, Hashes, word_features
from comix_pl.prediction.model import Floats, HeadConfig
from comix_pl.prediction.tasks.labelling import Labelling, Scales
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.prediction.windows import Window, slide, stitch
from comix_pl.text.preparation import prepared_word
from comix_pl.text.punctuation import Punctuation, Span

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

    def head_config(self, examples: Sequence[Tokens], known: Sequence[str] = ()) -> HeadConfig:
        tags = {tag for example in examples for tag in example.tags}.union(known)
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

    @staticmethod
    def linear_input(text: Sentence, steps: Sequence[str]) -> tuple[str, ...]:
        return tuple(prepared_word(token, steps) for token in tokens_of(text))

    def _linear_logits(self, blend: Blend, texts: Sequence[Sentence]) -> list[Floats]:
        return blend.linear.word_logits(
            [self.linear_input(text, blend.preparation) for text in texts]
        )

    def linear_rows(
        self, examples: Sequence[Tokens], steps: Sequence[str]
    ) -> list[tuple[list[Hashes], Sequence[str]]]:
        rows: list[tuple[list[Hashes], Sequence[str]]] = []
        for example in examples:
            features = word_features(self.linear_input(example.tokens, steps))
            rows += [([word], [tag]) for word, tag in zip(features, example.tags, strict=True)]
        return rows

    def explain(
        self, texts: Iterable[Sentence | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        """A raw text is tagged in tokens like those of training, and its words take their tags."""
        inputs = as_inputs(texts, self.fields, self.takes_tokens)
        if not self.blend or self.blend.is_format_2:
            return super().explain(inputs, beams=beams, batch_size=batch_size)
        cut = [self.cut(text) for text in inputs]
        tokens = [[text[start:end] for start, end in spans] for text, spans in cut]
        outcomes = super().explain(tokens, beams=beams, batch_size=batch_size)
        return [
            self._by_word(outcome, text, spans) if isinstance(text, str) else outcome
            for text, (_, spans), outcome in zip(inputs, cut, outcomes, strict=True)
        ]

    def cut(self, text: Sentence) -> tuple[str, list[Span]]:
        """A text, and where its tokens are. Tokens that are given get a space between each two."""
        if isinstance(text, str):
            return text, (self.blend.punctuation if self.blend else Punctuation()).spans(text)
        starts = accumulate((len(token) + 1 for token in text), initial=0)
        spans = [(start, start + len(token)) for start, token in zip(starts, text, strict=False)]
        return " ".join(text), spans

    def _by_word(self, by_token: Outcome, text: str, spans: Sequence[Span]) -> Outcome:
        """A word takes the tag of its first token in an entity, or else of its first word."""
        assert by_token.probabilities is not None
        tags, starts = by_token.prediction, [start for start, _ in spans]
        outside = numpy.eye(len(self.labels))[self.labels.index("O") if "O" in self.labels else 0]
        word_tags, rows = [], []
        for word in re.finditer(r"\S+", text):
            inside = range(bisect_left(starts, word.start()), bisect_left(starts, word.end()))
            if not inside:  # it has only invisible characters
                word_tags.append(self.labels[outside.argmax()])
                rows.append(outside)
                continue
            chosen = min(inside, key=lambda n: (tags[n] == "O", not text[starts[n]].isalnum()))
            word_tags.append(tags[chosen])
            rows.append(by_token.probabilities[chosen])
        probabilities = numpy.array(rows).reshape(-1, len(self.labels))
        return Outcome(word_tags, by_token.confidence, probabilities, by_token)

    def _transitions(self) -> Floats:
        """[labels + 2, labels, scales], blended as the evidence is. No CRF counts as zeros."""
        count = len(self.labels)
        table = numpy.zeros((count + 2, count, 2 * len(self.members)))
        for number, member in enumerate(self.members):
            if member.head.crf:
                table[..., 2 * number] = member.model.transitions(self.name)
            if member.blend:
                table[:count, :, 2 * number + 1] = member.blend.linear.transitions
        return table

    def scale_loss(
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


class Entity(TypedDict):
    """`text` is `input[start:end]`. `confidence` is the least of its words' probabilities."""

    text: str
    label: str
    start: int
    end: int
    confidence: float


def find_entities(
    tagger: Tagger, texts: Sequence[Sentence], batch_size: int, tagged: Sequence[Outcome] = ()
) -> list[list[Entity]]:
    """Where tags mark no entities and there is no O, as with languages, each word is one.

    `tagged` are the texts' outcomes, if they have been tagged already.
    """
    cut = list(map(tagger.cut, texts))
    tokens = [tuple(text[start:end] for start, end in spans) for text, spans in cut]
    outcomes = {}
    for text, sentence, outcome in zip(texts, tokens, tagged, strict=False):
        if outcome.by_token or sentence == tuple(tokens_of(text)):
            outcomes[sentence] = outcome.by_token or outcome
    fresh = [sentence for sentence in dict.fromkeys(tokens) if sentence not in outcomes]
    outcomes |= zip(fresh, tagger.explain(map(list, fresh), batch_size=batch_size), strict=True)
    labels, found = tagger.labels, []
    joins_words = marks_entities(labels) or (tagger.name == Tagger.name and "O" in labels)
    for (text, spans), outcome in zip(cut, map(outcomes.__getitem__, tokens), strict=True):
        tags, rows = outcome.prediction, outcome.probabilities
        assert rows is not None
        chances = [float(row[labels.index(tag)]) for row, tag in zip(rows, tags, strict=True)]
        words = ((0, n, n, tag) for n, tag in enumerate(tags))
        own: list[Entity] = []
        for _, first, last, label in entities([tags], marks_ends(labels)) if joins_words else words:
            start, end, chance = spans[first][0], spans[last][1], min(chances[first : last + 1])
            own.append(
                Entity(
                    text=text[start:end],
                    label=label,
                    start=start,
                    end=end,
                    confidence=round(chance, 4),
                )
            )
        found.append(own)
    return found
