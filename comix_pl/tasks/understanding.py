"""The base of the tasks that put a head on an encoder."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor
from tqdm import tqdm

from comix_pl.errors import ComixError
from comix_pl.models.heads import Head
from comix_pl.models.internals import quick_products
from comix_pl.objectives.batches import Source
from comix_pl.objectives.windows import Window
from comix_pl.tasks.task import Example, Input, Output, Task

log = logging.getLogger(__name__)

_USUAL_LENGTH = 64


class Understanding(Task[Example, Input, Output]):
    """Members of an ensemble meet at the level of words, so their tokenizers may differ."""

    members: list[Any]

    def check_member(self, member: Self) -> None:
        if member.labels != self.labels:
            raise ComixError(
                f"an ensemble needs one set of labels, not {self.labels} and {member.labels}"
            )

    @property
    def head(self) -> Head:
        return self.model.heads[self.name]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.head.head_config.labels

    def attach(self) -> None:
        super().attach()
        self.model.main = self.name

    @abstractmethod
    def read(self, text: Input) -> list[Window]:
        """An input as the rows that the model reads."""

    @abstractmethod
    def gather(self, windows: Sequence[Window], logits: Sequence[Tensor]) -> Tensor:
        """An input's logits, from those of its windows."""

    def _encode(self, texts: Sequence[Input]) -> dict[str, Tensor]:
        read = [self.read(text) for text in texts]
        if long := sum(len(windows) > 1 or windows[0].cut for windows in read):
            log.warning("%d inputs are longer than %d pieces, and are cut", long, self.limit)
        return Source.of(self.tokenizer, [windows[0].words for windows in read]).inputs

    @torch.no_grad()
    def logits(self, texts: Sequence[Input], batch_size: int = 32) -> list[Tensor]:
        """This member's logits for each input."""
        read = [self.read(text) for text in texts]
        windows = [window for windows in read for window in windows]
        if cut := sum(window.cut for window in windows):
            log.warning("%d inputs are longer than %d pieces, and are cut", cut, self.limit)
        lengths = [self.tokenizer.source_length(window.words) for window in windows]
        todo = sorted(range(len(windows)), key=lambda number: -lengths[number])
        done: dict[int, Tensor] = {}
        with tqdm(desc="predicting", total=len(todo), delay=2, leave=False) as bar:
            while len(done) < len(todo):
                fitting = batch_size * _USUAL_LENGTH // lengths[todo[len(done)]]
                numbers = todo[len(done) : len(done) + max(min(batch_size, fitting), 1)]
                done |= zip(numbers, self._forward([windows[n] for n in numbers]), strict=True)
                bar.update(len(numbers))
        rows = (done[number] for number in range(len(windows)))
        return [self.gather(own, [next(rows) for _ in own]) for own in read]

    def _forward(self, windows: Sequence[Window]) -> Tensor:
        device = self.model.net.device
        source = Source.of(self.tokenizer, [window.words for window in windows]).to(device)
        # In fp32, as a loaded model would run.
        with torch.autocast(device.type, enabled=False), quick_products(device):
            return self.head(source.encoded_by(self.model)).cpu()
