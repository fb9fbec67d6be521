"""Extractive question answering, over windows that slide along the context word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from comix_pl.examples import Question
from comix_pl.metrics import Score
from comix_pl.metrics.answers import answer_scores, f1_interval
from comix_pl.prediction.model import Floats, HeadConfig
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.windows import Window, slide, stitch, truncate
from comix_pl.text.words import sentence_key, token_spans, tokenize

_OVERLAP = 1 / 3  # the share of a window's words that the next one reads again
_LONGEST_ANSWER = 30  # words
_NO_ANSWER = 0  # the piece at which a window points if the answer is not in it


class Answerer(EncoderTask[Question, tuple[str, str], str]):
    """Answers a question with a span of its context.

    It finds no answer only if it was trained on unanswerable questions.
    """

    name = "qa"
    fields = ("question", "context")
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Question]) -> HeadConfig:
        has_unanswerable = not all(example.answers for example in examples)
        return HeadConfig("QuestionAnswering", abstains=has_unanswerable)

    def read(self, text: tuple[str, str]) -> list[Window]:
        """Begin every window with the question, which gets half the room if not all fits."""
        tokenizer = self.tokenizer
        question, context = (tokenizer.words(tokenize(part)) for part in text)
        kept_question = question
        if tokenizer.source_length([*question, tokenizer.separator, *context]) > self.limit:
            kept_question = truncate(tokenizer, question, self.limit // 2)
        lead = [*kept_question, tokenizer.separator]
        windows = slide(tokenizer, context, self.limit, overlap=_OVERLAP, lead=lead)
        windows[0].cut = kept_question != question
        return windows

    def windows(self, example: Question) -> list[Window]:
        """A window's target has the first and last word of each answer that is wholly in it."""
        spans = token_spans(example.context)
        starts = [start for start, _ in spans]
        ends = [end for _, end in spans]
        answer_words = [
            (bisect_right(ends, answer.start), bisect_left(starts, answer.end) - 1)
            for answer in example.answers
        ]
        windows = self.read(self.input_of(example))
        for window in windows:
            window.target = [
                (first - window.start, last - window.start)
                for first, last in answer_words
                if window.start <= first <= last < window.end
            ]
        return windows

    def target(self, window: Window) -> tuple[NDArray[numpy.bool_], ...]:
        """Two masks of [pieces, 2]: where an answer could start and end, and where one does."""
        piece_count = len(self.tokenizer.source(window.words))
        is_possible = numpy.zeros((piece_count, 2), bool)
        is_right = numpy.zeros((piece_count, 2), bool)
        for side, pieces in enumerate(self._word_edges(window)):  # the start, and then the end
            right_pieces = [pieces[answer[side]] for answer in window.target]
            is_possible[[_NO_ANSWER, *pieces], side] = True
            is_right[right_pieces or [_NO_ANSWER], side] = True
        return is_possible, is_right

    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        """[context words, 2], each word's score as the answer's first and as its last.

        A score is relative to its window's score for no answer, so that windows can be compared.
        """
        scores = []
        for window, piece_logits in zip(windows, logits, strict=True):
            firsts, lasts = self._word_edges(window)
            word_logits = numpy.stack([piece_logits[firsts, 0], piece_logits[lasts, 1]], 1)
            scores.append(word_logits - piece_logits[_NO_ANSWER])
        return stitch(windows, scores)

    def _predict(
        self, texts: Sequence[tuple[str, str]], beams: int | None, batch_size: int
    ) -> list[str]:
        by_member = [member.logits(texts, batch_size) for member in self.members]
        by_text = zip(*by_member, strict=True)
        return [
            self.decide(text, numpy.mean(logits, 0))
            for text, logits in zip(texts, by_text, strict=True)
        ]

    def decide(self, text: tuple[str, str], logits: Floats) -> str:
        """The context's best span under the [words, 2] logits from `gather`, or "" for none."""
        question, context = text
        if not len(logits) or not question.strip():
            return ""
        end_scores = numpy.pad(logits[:, 1], (0, _LONGEST_ANSWER - 1), constant_values=-numpy.inf)
        # [first word, number of further words]
        span_scores = logits[:, :1] + sliding_window_view(end_scores, _LONGEST_ANSWER)
        if self.head.abstains and span_scores.max() < 0:
            return ""
        first, further = divmod(int(span_scores.argmax()), _LONGEST_ANSWER)
        spans = token_spans(context)
        start, _ = spans[first]
        _, end = spans[first + further]
        return context[start:end]

    def _word_edges(self, window: Window) -> tuple[list[int], list[int]]:
        """The positions of each context word's first piece, and those of its last."""
        starts = self.tokenizer.starts(window.words)[window.lead :]
        return starts[:-1], [start - 1 for start in starts[1:]]

    @staticmethod
    def input_of(example: Question) -> tuple[str, str]:
        return example.question, example.context

    @staticmethod
    def reference(example: Question) -> str:
        return example.answers[0].text if example.answers else ""

    def score(self, outputs: Sequence[str], examples: Sequence[Question]) -> dict[str, Score]:
        gold = [[answer.text for answer in example.answers] for example in examples]
        questions = [sentence_key(example.question) for example in examples]
        return answer_scores(outputs, gold) | f1_interval(outputs, gold, questions)
