"""The base of the tasks that put a head on an encoder."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from itertools import islice
from typing import Any, Self

from numpy.typing import NDArray

from comix_pl.errors import ComixError
from comix_pl.logs import progress
from comix_pl.prediction.model import Floats, HeadConfig, Scorer
from comix_pl.prediction.tasks.task import Example, Input, Output, Task
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window

log = logging.getLogger(__name__)

_USUAL_LENGTH = 64  # in pieces; a batch of longer rows has fewer of them
_CUT_WARNING = "%d inputs are longer than %d pieces, and are cut"


class EncoderTask(Task[Example, Input, Output]):
    """A task that `read`s an input as windows, scores each, and `gather`s their logits.

    Gathered logits are for a text or for its words, so an ensemble's tokenizers may differ.
    """

    model: Scorer

    def check_member(self, member: Self) -> None:
        if member.labels != self.labels:
            raise ComixError(
                f"an ensemble needs one set of labels, not {self.labels} and {member.labels}"
            )

    @property
    def head(self) -> HeadConfig:
        return self.model.head_config(self.name)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.head.labels

    @abstractmethod
    def target(self, window: Window) -> tuple[NDArray[Any], ...]:
        """A window's target as the arrays that its head's loss takes, in `method.losses`."""

    @abstractmethod
    def read(self, text: Input) -> list[Window]:
        """Cut an input into the rows that the model reads."""

    @abstractmethod
    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        """Join the logits of an input's windows into the input's logits."""

    def cuts(self, text: Input) -> bool:
        return any(window.cut for window in self.read(text))

    def _sentences(self, texts: Sequence[Input]) -> list[list[Word]]:
        windows_by_text = [self.read(text) for text in texts]
        cut_count = sum(len(windows) > 1 or windows[0].cut for windows in windows_by_text)
        if cut_count:
            log.warning(_CUT_WARNING, cut_count, self.limit)
        return [windows[0].words for windows in windows_by_text]

    def logits(self, texts: Sequence[Input], batch_size: int = 32) -> list[Floats]:
        """Each input's logits as `gather` gives them, from this member of an ensemble alone."""
        windows_by_text = [self.read(text) for text in texts]
        all_windows = [window for windows in windows_by_text for window in windows]
        cut_count = sum(window.cut for window in all_windows)
        if cut_count:
            log.warning(_CUT_WARNING, cut_count, self.limit)
        window_logits = iter(self._window_logits(all_windows, batch_size))
        return [
            self.gather(windows, list(islice(window_logits, len(windows))))
            for windows in windows_by_text
        ]

    def _window_logits(self, windows: Sequence[Window], batch_size: int) -> list[Floats]:
        """Each window's logits. The model reads the longest first, so that little is padded."""
        lengths = [self.tokenizer.source_length(window.words) for window in windows]
        order = sorted(range(len(windows)), key=lambda number: -lengths[number])
        logits: dict[int, Floats] = {}
        with progress(desc="predicting", total=len(order), delay=2, leave=False) as bar:
            while len(logits) < len(order):
                start = len(logits)
                fitting = batch_size * _USUAL_LENGTH // lengths[order[start]]
                size = max(min(batch_size, fitting), 1)
                numbers = order[start : start + size]
                batch = [windows[number].words for number in numbers]
                logits |= zip(numbers, self.model.logits(self.name, batch), strict=True)
                bar.update(len(numbers))
        return [logits[number] for number in range(len(windows))]
