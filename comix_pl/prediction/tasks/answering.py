"""Extractive question answering, over windows that slide along the context word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy
from numpy.typing import NDArray

from comix_pl.examples import Question
from comix_pl.metrics import Score
from comix_pl.metrics.answers import answer_scores, f1_interval
from comix_pl.prediction.model import Floats, HeadConfig
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.windows import Window, slide, stitch, truncate
from comix_pl.text.words import sentence_key, token_spans, tokenize

_OVERLAP = 1 / 3
_LONGEST_ANSWER = 30  # words


class Answerer(EncoderTask[Question, tuple[str, str], str]):
    """Gives an empty answer only if it was trained on unanswerable questions."""

    name = "qa"
    fields = ("question", "context")
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Question]) -> HeadConfig:
        return HeadConfig("QuestionAnswering", abstains=not all(e.answers for e in examples))

    def read(self, text: tuple[str, str]) -> list[Window]:
        question, context = (self.tokenizer.words(tokenize(part)) for part in text)
        lead = [*question, self.tokenizer.separator]
        if self.tokenizer.source_length([*lead, *context]) > self.limit:
            lead = [*truncate(self.tokenizer, question, self.limit // 2), self.tokenizer.separator]
        windows = slide(self.tokenizer, context, self.limit, _OVERLAP, lead)
        windows[0].cut = lead[:-1] != question
        return windows

    def windows(self, example: Question) -> list[Window]:
        spans = token_spans(example.context)
        starts, ends = [start for start, _ in spans], [end for _, end in spans]
        answers = [
            (bisect_right(ends, answer.start), bisect_left(starts, answer.end) - 1)
            for answer in example.answers
        ]
        return [
            replace(
                w,
                target=[
                    (a - w.start, b - w.start) for a, b in answers if w.start <= a <= b < w.end
                ],
            )
            for w in self.read(self.input_of(example))
        ]

    def target(self, window: Window) -> tuple[NDArray[numpy.bool_], ...]:
        possible, right = numpy.zeros((2, len(self.tokenizer.source(window.words)), 2), bool)
        for side, places in enumerate(self._edges(window)):
            possible[[0, *places], side] = True
            right[[places[span[side]] for span in window.target] or [0], side] = True
        return possible, right

    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        """[words, 2]. Taken relative to each window's "not here", scores compare across windows."""
        scores = []
        for window, rows in zip(windows, logits, strict=True):
            firsts, lasts = self._edges(window)
            scores.append(numpy.stack([rows[firsts, 0], rows[lasts, 1]], 1) - rows[0])
        return stitch(windows, scores)

    def _predict(
        self, texts: Sequence[tuple[str, str]], beams: int | None, batch_size: int
    ) -> list[str]:
        opinions = zip(*(member.logits(texts, batch_size) for member in self.members), strict=True)
        return [
            self.decide(text, numpy.mean(logits, 0))
            for text, logits in zip(texts, opinions, strict=True)
        ]

    def decide(self, text: tuple[str, str], logits: Floats) -> str:
        if not len(logits) or not text[0].strip():
            return ""
        ends = numpy.pad(logits[:, 1], (0, _LONGEST_ANSWER - 1), constant_values=-numpy.inf)
        # By first word and length.
        totals = logits[:, :1] + numpy.lib.stride_tricks.sliding_window_view(ends, _LONGEST_ANSWER)
        if self.head.abstains and totals.max() < 0:
            return ""
        first, more = divmod(int(totals.argmax()), _LONGEST_ANSWER)
        spans = token_spans(text[1])
        return text[1][spans[first][0] : spans[first + more][1]]

    def _edges(self, window: Window) -> tuple[list[int], list[int]]:
        """Where the first and the last piece of each context word are."""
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
