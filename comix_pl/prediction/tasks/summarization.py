"""Summaries of code-mixed dialogues."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from comix_pl import metrics
from comix_pl.examples import Translation
from comix_pl.metrics import Score
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window, truncate

log = logging.getLogger(__name__)

_LONGEST_SUMMARY = 160  # pieces
_EXTRA_PIECES = 16  # by which a short dialogue's summary may be longer than the dialogue
_ECHOED_TURNS = 3
_TURN_BREAK = re.compile(r"\n\s*|(?<=\S) (?=\S+: )")


class Summarizer(Generation):
    """Reads as much of a dialogue as fits, from its beginning."""

    name = "summarization"

    def read(self, text: str) -> list[Word]:
        return truncate(self.tokenizer, super().read(text), self.limit)

    def cuts(self, text: str) -> bool:
        return self._length(text.split()) > self.limit

    def windows(self, example: Translation) -> list[Window]:
        cut = self.cuts(example.source)
        return [replace(window, cut=cut) for window in super().windows(example)]

    def longest_output(self, length: int) -> int:
        return min(length + _EXTRA_PIECES, _LONGEST_SUMMARY)

    def score(self, outputs: Sequence[str], examples: Sequence[Translation]) -> dict[str, Score]:
        return metrics.score(outputs, [example.target for example in examples])

    def baselines(self, examples: Sequence[Translation]) -> dict[str, list[str]]:
        return {"echo": [first_turns(example.source) for example in examples]}

    def _predict(self, texts: Sequence[str], beams: int | None, batch_size: int) -> list[str]:
        cut_count = sum(map(self.cuts, texts))
        if cut_count:
            message = "%d dialogues are longer than %d pieces, and are cut"
            log.warning(message, cut_count, self.limit)
        dialogues = [text for text in texts if text.strip()]
        summaries = self._write(dialogues, self._decoding(beams), batch_size)
        return [summaries[text][0] if text.strip() else "" for text in texts]


def first_turns(dialogue: str) -> str:
    """The start of a dialogue. A turn begins on a new line, or at a speaker's name and a colon."""
    return " ".join(_TURN_BREAK.split(dialogue.strip())[:_ECHOED_TURNS])
