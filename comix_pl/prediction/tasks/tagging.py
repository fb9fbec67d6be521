"""Give every word a tag: an entity's, a part of speech, a language or any other.

`Tagger` tags the words, and `find_entities` turns the tags into spans of the raw text.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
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
_OVERLAP = 0.25  # the share of a window's words that the next one reads again


class Tagger(Labelling[Tokens, Sentence, list[str]]):
    """Tags words, and decodes the tags with a CRF. Its evidence is [words, labels, 2]."""

    name = "ner"
    fields = ("text",)
    takes_tokens = True
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Tokens], known: Sequence[str] = ()) -> HeadConfig:
        tags = {tag for example in examples for tag in example.tags}.union(known)
        return HeadConfig("TokenClassification", tuple(sorted(tags)), crf=True)

    def read(self, text: Sentence) -> list[Window]:
        words = self.tokenizer.words(tokens_of(text))
        return slide(self.tokenizer, words, self.limit, overlap=_OVERLAP)

    def windows(self, example: Tokens) -> list[Window]:
        windows = self.read(example.tokens)
        for window in windows:
            window.target = example.tags[window.start : window.end]
        return windows

    def target(self, window: Window) -> tuple[NDArray[numpy.int64], ...]:
        """Two arrays of [words]: the position of a word's first piece, and its tag's number."""
        positions = numpy.array(self._first_pieces(window), numpy.int64)
        tags = numpy.fromiter(map(self.labels.index, window.target), numpy.int64)
        return positions, tags

    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        """[words, labels]. A word has the logits of its first piece."""
        word_logits = [
            piece_logits[self._first_pieces(window)]
            for window, piece_logits in zip(windows, logits, strict=True)
        ]
        return stitch(windows, word_logits)

    def _first_pieces(self, window: Window) -> list[int]:
        return self.tokenizer.starts(window.words)[:-1]

    @staticmethod
    def linear_input(text: Sentence, steps: Sequence[str]) -> tuple[str, ...]:
        return tuple(prepared_word(token, steps) for token in tokens_of(text))

    def _linear_logits(self, blend: Blend, texts: Sequence[Sentence]) -> list[Floats]:
        sentences = [self.linear_input(text, blend.preparation) for text in texts]
        return blend.linear.word_logits(sentences)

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
        """Cut a raw text into tokens as in training, and give each word a token's tag."""
        inputs = as_inputs(texts, self.fields, self.takes_tokens)
        if not self.blend or self.blend.is_format_2:
            return super().explain(inputs, beams=beams, batch_size=batch_size)
        cut_texts = [self.cut(text) for text in inputs]
        tokens = [_tokens_at(text, spans) for text, spans in cut_texts]
        outcomes = super().explain(tokens, beams=beams, batch_size=batch_size)
        return [
            self._outcome_by_word(outcome, text, spans) if isinstance(text, str) else outcome
            for text, (_, spans), outcome in zip(inputs, cut_texts, outcomes, strict=True)
        ]

    def cut(self, text: Sentence) -> tuple[str, list[Span]]:
        """The input as a string, and its tokens' spans. A list of tokens is joined by spaces."""
        if isinstance(text, str):
            punctuation = self.blend.punctuation if self.blend else Punctuation()
            return text, punctuation.spans(text)
        starts = accumulate((len(token) + 1 for token in text), initial=0)
        spans = [(start, start + len(token)) for start, token in zip(starts, text, strict=False)]
        return " ".join(text), spans

    def _outcome_by_word(self, by_token: Outcome, text: str, spans: Sequence[Span]) -> Outcome:
        """Give each word between spaces the tag and the probabilities of one of its tokens.

        That is its first token, preferring any that is in an entity, and then any that is no mark.
        """
        assert by_token.probabilities is not None
        labels = self.labels
        token_tags = by_token.prediction
        starts = [start for start, _ in spans]
        outside = labels.index("O") if "O" in labels else 0

        def precedence(token: int) -> tuple[bool, bool]:
            is_mark = not text[starts[token]].isalnum()
            return token_tags[token] == "O", is_mark

        word_tags = []
        rows = []
        for word in re.finditer(r"\S+", text):
            tokens = range(bisect_left(starts, word.start()), bisect_left(starts, word.end()))
            if tokens:
                chosen = min(tokens, key=precedence)
                word_tags.append(token_tags[chosen])
                rows.append(by_token.probabilities[chosen])
            else:  # the word has only invisible characters
                word_tags.append(labels[outside])
                rows.append(numpy.eye(len(labels))[outside])
        probabilities = numpy.array(rows).reshape(-1, len(labels))
        return Outcome(word_tags, by_token.confidence, probabilities, by_token=by_token)

    def _transitions(self) -> Floats:
        """[labels + 2, labels, scales], each model's CRF scores, to be blended as evidence is.

        A model with no CRF has zeros, and so has a linear model for a first and a last tag.
        """
        label_count = len(self.labels)
        table = numpy.zeros((label_count + 2, label_count, 2 * len(self.members)))
        for number, member in enumerate(self.members):
            if member.head.crf:
                table[..., 2 * number] = member.model.transitions(self.name)
            if member.blend:
                table[:label_count, :, 2 * number + 1] = member.blend.linear.transitions
        return table

    def scale_loss(
        self, examples: Sequence[Tokens], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        transitions = self._transitions()
        labels = self.labels
        batches = []
        for numbers, batch_evidence in crf.batches(evidence):
            tags = [list(map(labels.index, examples[number].tags)) for number in numbers]
            batches.append((batch_evidence.astype(float), numpy.array(tags)))

        def loss(scales: Scales) -> float:
            blended_transitions = transitions @ scales
            return -sum(
                crf.log_likelihoods(batch_evidence @ scales, tags, blended_transitions).sum()
                for batch_evidence, tags in batches
            )

        return loss

    def outcomes(
        self, texts: Sequence[Sentence], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]:
        logits = [text_evidence.astype(float) @ scales for text_evidence in evidence]
        labels = self.labels
        outcomes = []
        for decoded in crf.decode(logits, self._transitions() @ scales):
            tags = [labels[number] for number in decoded.tags]
            confidence = decoded.probability if tags else None
            outcomes.append(Outcome(tags, confidence, decoded.marginals))
        return outcomes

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
    """A labelled span of a tagger's input.

    `text` is `input[start:end]`. `confidence` is the least of its words' probabilities.
    """

    text: str
    label: str
    start: int
    end: int
    confidence: float


def find_entities(
    tagger: Tagger, texts: Sequence[Sentence], batch_size: int, tagged: Sequence[Outcome] = ()
) -> list[list[Entity]]:
    """Find each text's entities, with where they stand and how sure they are.

    Each word is an entity by itself, unless the tags mark entities, or the task is `ner` and has
    the tag O. So it is with languages and parts of speech.

    Args:
        tagger: The model.
        texts: Raw texts, or lists of tokens.
        batch_size: The most rows that the transformer reads at once.
        tagged: The texts' outcomes, if they have been tagged already.
    """
    cut_texts = [tagger.cut(text) for text in texts]
    sentences = [_tokens_at(text, spans) for text, spans in cut_texts]

    # An earlier outcome serves only if it is for the very same tokens.
    outcomes = {}
    for text, sentence, outcome in zip(texts, sentences, tagged, strict=False):
        if outcome.by_token:
            outcomes[sentence] = outcome.by_token
        elif sentence == tuple(tokens_of(text)):
            outcomes[sentence] = outcome
    untagged = [sentence for sentence in dict.fromkeys(sentences) if sentence not in outcomes]
    outcomes |= zip(untagged, tagger.explain(untagged, batch_size=batch_size), strict=True)

    labels = tagger.labels
    joins_words = marks_entities(labels) or (tagger.name == Tagger.name and "O" in labels)
    return [
        _text_entities(text, spans, outcomes[sentence], labels, joins_words)
        for (text, spans), sentence in zip(cut_texts, sentences, strict=True)
    ]


def _text_entities(
    text: str, spans: Sequence[Span], outcome: Outcome, labels: Sequence[str], joins_words: bool
) -> list[Entity]:
    """One text's entities, from the `outcome` of its tokens, which are at `spans`."""
    assert outcome.probabilities is not None
    tags = outcome.prediction
    tag_probabilities = [
        float(row[labels.index(tag)]) for row, tag in zip(outcome.probabilities, tags, strict=True)
    ]
    if joins_words:
        marked = entities([tags], marks_ends(labels))
        runs = [(first, last, label) for _, first, last, label in marked]
    else:
        runs = [(token, token, tag) for token, tag in enumerate(tags)]

    text_entities = []
    for first, last, label in runs:
        start, _ = spans[first]
        _, end = spans[last]
        confidence = round(min(tag_probabilities[first : last + 1]), 4)
        text_entities.append(
            Entity(text=text[start:end], label=label, start=start, end=end, confidence=confidence)
        )
    return text_entities


def tokens_of(text: Sentence) -> Sequence[str]:
    """The words of an input that get a tag each."""
    return text.split() if isinstance(text, str) else text


def _tokens_at(text: str, spans: Sequence[Span]) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in spans)
