"""The base of the tasks that put a head on an encoder."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import NDArray

from comix_pl.errors import ComixError
from comix_pl.logs import progress
from comix_pl.prediction.model import Floats, HeadConfig, Scorer
from comix_pl.prediction.tasks.task import Example, Input, Output, Task
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window

log = logging.getLogger(__name__)

_USUAL_LENGTH = 64


class EncoderTask(Task[Example, Input, Output]):
    """Members of an ensemble meet at the level of words, so their tokenizers may differ."""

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
        """What the loss of its kind of head takes, in `method.losses`."""

    @abstractmethod
    def read(self, text: Input) -> list[Window]:
        """An input as the rows that the model reads."""

    @abstractmethod
    def gather(self, windows: Sequence[Window], logits: Sequence[Floats]) -> Floats:
        """An input's logits, from those of its windows."""

    def cuts(self, text: Input) -> bool:
        return any(window.cut for window in self.read(text))

    def _sentences(self, texts: Sequence[Input]) -> list[list[Word]]:
        read = [self.read(text) for text in texts]
        if long := sum(len(windows) > 1 or windows[0].cut for windows in read):
            log.warning("%d inputs are longer than %d pieces, and are cut", long, self.limit)
        return [windows[0].words for windows in read]

    def logits(self, texts: Sequence[Input], batch_size: int = 32) -> list[Floats]:
        """This member's logits for each input."""
        read = [self.read(text) for text in texts]
        windows = [window for windows in read for window in windows]
        if cut := sum(window.cut for window in windows):
            log.warning("%d inputs are longer than %d pieces, and are cut", cut, self.limit)
        lengths = [self.tokenizer.source_length(window.words) for window in windows]
        todo = sorted(range(len(windows)), key=lambda number: -lengths[number])
        done: dict[int, Floats] = {}
        with progress(desc="predicting", total=len(todo), delay=2, leave=False) as bar:
            while len(done) < len(todo):
                fitting = batch_size * _USUAL_LENGTH // lengths[todo[len(done)]]
                numbers = todo[len(done) : len(done) + max(min(batch_size, fitting), 1)]
                found = self.model.logits(self.name, [windows[n].words for n in numbers])
                done |= zip(numbers, found, strict=True)
                bar.update(len(numbers))
        rows = (done[number] for number in range(len(windows)))
        return [self.gather(own, [next(rows) for _ in own]) for own in read]
