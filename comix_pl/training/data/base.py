"""The base of every stage's DataModule."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, Generic, TypeVar

import numpy
import torch
from lightning import LightningDataModule

from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.settings import DataOptions
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.models.codec import Codec, Word, pieces_of
from comix_pl.models.model import Model
from comix_pl.objectives.batches import WHOLE, moved
from comix_pl.training.data.batching import BatchLimit, Integers, epochs, pack
from comix_pl.training.distributed import processes

log = logging.getLogger(__name__)

Example = TypeVar("Example")


@dataclass
class Part(Generic[Example]):
    """Some examples out of an indexable collection, which may stay on disk."""

    collection: Any
    indices: Integers

    @classmethod
    def whole(cls, collection: Sequence[Example]) -> "Part[Example]":
        return cls(collection, numpy.arange(len(collection)))

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, number: int) -> Example:
        return self.collection[int(self.indices[number])]


@dataclass
class Planned:
    """A training batch before it is collated: which examples of which DataModule."""

    data: "ExampleData[Any]"
    numbers: Integers

    @property
    def tokens(self) -> int:
        return int(self.data.lengths[self.numbers].sum())


class StageData(LightningDataModule, ABC):
    """Plans every batch in advance from the seed, so that a resumed run sees the same ones.

    Attributes:
        made: Examples that an earlier step made, for fine-tuning to add to the task's.
        pieces_in_use: The text pieces that training will look up.
    """

    def __init__(self, inputs: Inputs, model: Model, seed: int, options: DataOptions) -> None:
        super().__init__()
        self.inputs, self.model, self.seed, self.options = inputs, model, seed, options
        self.tokens, self.validations = options.tokens, options.validations
        self.room = BatchLimit(options.batch_tokens, options.batch_size)
        self.max_length = options.max_length
        if self.max_length > model.positions:
            raise ComixError(
                f"--data.max_length is {self.max_length}, but the model reads "
                f"{model.positions} tokens"
            )
        self.made: list[Translation] = []
        self.batches: list[Planned] = []
        self.pieces_in_use: set[int] = set()

    @property
    def codec(self) -> Codec:
        return self.model.codec

    @property
    def masks_words(self) -> bool:
        """Whether training on it teaches an encoder's MLM head."""
        return False

    @property
    def set_names(self) -> list[str]:
        """The data that the stage reads, for the model card."""
        return [self.inputs.data]

    def check(self) -> None:
        """Refuse what would fail. Called for every step of a chain before the first one trains."""

    @abstractmethod
    def training_keys(self) -> Iterable[str]:
        """The `sentence_key` of each text that the stage learns from."""

    @abstractmethod
    def measure(self) -> int:
        """Read and measure the examples with the present codec. Returns an epoch's tokens."""

    @abstractmethod
    def stream(self, budget: int) -> Iterator[Planned]:
        """Training batches without end, of which `budget` tokens will be taken."""

    @abstractmethod
    def validation_batches(self) -> Iterator[Any]:
        """The same batches, with the same noise, every time."""

    def plan(self) -> None:
        """Lay out enough batches for the budget, and a whole number between validations."""
        epoch, self.batches = self.measure(), []
        left = budget = round(min(self.tokens, epoch * (self.options.most_epochs or self.tokens)))
        stream = self.stream(budget)
        while left > 0 or len(self.batches) % max(self.validations, 1):
            self.batches.append(next(stream))
            left -= self.batches[-1].tokens
        if self.batches:
            log.info("%d steps, %.1f epochs", len(self.batches), (budget - left) / epoch)

    def idle(self, step: int) -> bool:
        """Whether the batch has no example for this process, which then repeats one for nothing."""
        return processes.rank() >= len(self.batches[step].numbers)

    def train_dataloader(self) -> Any:
        def from_present_step() -> Iterator[Any]:
            for step in range(self.trainer.global_step if self.trainer else 0, len(self.batches)):
                data, numbers = self.batches[step].data, self.batches[step].numbers
                share = slice(1) if self.idle(step) else processes.share()
                yield data.batch(data.train, numbers, f"{self.seed}/{step}", share)

        return _Restartable(from_present_step)

    def val_dataloader(self) -> Any:
        return _Restartable(
            lambda: islice(self.validation_batches(), processes.rank(), None, processes.count())
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, _: int) -> Any:
        return moved(batch, device)


class ExampleData(StageData, ABC, Generic[Example]):
    """Batches of one sort of example."""

    @abstractmethod
    def parts(self) -> tuple[Part[Example], Part[Example]]:
        """The training and validation examples."""

    @abstractmethod
    def sides(self, example: Example) -> tuple[list[Word], list[Word]]:
        """An example's source and what a decoder writes for it, before any noise."""

    @abstractmethod
    def collate(self, examples: list[Example], random: Random, share: slice) -> Any:
        """A share of the batch. Noise comes from `random`, and must not depend on the share."""

    def measure(self) -> int:
        train, validation = self.parts()
        self.validation, self.validation_lengths = self._fitting(validation, "validation")
        if not self.tokens:
            return 0
        self.train, self.lengths = self._fitting(train, "training")
        frame = self.codec.frame
        framing = {*frame.source_prefix, *frame.source_suffix, *frame.target_prefix, frame.mask}
        self.pieces_in_use = framing | self.pieces(self.train)
        log.info("%d training examples", len(self.train))
        return int(self.lengths.sum())

    def stream(self, budget: int) -> Iterator[Planned]:
        for numbers in epochs(self.lengths, self.room, self.seed):
            yield Planned(self, numbers)

    def validation_batches(self) -> Iterator[Any]:
        for number, batch in enumerate(pack(self.validation_lengths, self.room)):
            yield self.batch(self.validation, batch, f"validation/{number}")

    def batch(self, part: Part[Example], numbers: Integers, seed: str, share: slice = WHOLE) -> Any:
        return self.collate([part[number] for number in numbers.tolist()], Random(seed), share)

    def sizes(self, part: Part[Example]) -> Integers:
        """[examples, 3]: the source's text channel, its phonetic one, and the target's pieces."""
        sides = (self.sides(part[number]) for number in range(len(part)))
        rows = [(*self.codec.lengths(source), self._written(target)) for source, target in sides]
        return numpy.array(rows, dtype=int).reshape(-1, 3)

    def pieces(self, part: Part[Example]) -> set[int]:
        """The text pieces in these examples."""
        pieces: set[int] = set()
        for source, target in (self.sides(part[number]) for number in range(len(part))):
            pieces.update(pieces_of([*source, *target] if self.codec.generative else source))
        return pieces

    def _written(self, target: list[Word]) -> int:
        return len(pieces_of(target)) if self.codec.generative else 0

    def _fitting(self, part: Part[Example], name: str) -> tuple[Part[Example], Integers]:
        """The examples that fit, and their source and target lengths."""
        text, sounds, target = self.sizes(part).T
        longest = numpy.max([text, sounds, target + len(self.codec.target([]))], 0)
        fits = longest <= self.max_length
        if not fits.any():
            raise ComixError(f"no {name} example fits in --data.max_length={self.max_length}")
        if not fits.all():
            message = (
                "%d of %d %s examples exceed --data.max_length=%d and are left out of the loss"
            )
            log.warning(message, (~fits).sum(), len(part), name, self.max_length)
        lengths = numpy.stack([text, target + self.codec.generative], 1)
        return Part(part.collection, part.indices[fits]), lengths[fits]


class _Restartable:
    """A loader that starts its batches afresh whenever Lightning iterates over it."""

    def __init__(self, start: Callable[[], Iterator[Any]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[Any]:
        return self._start()
