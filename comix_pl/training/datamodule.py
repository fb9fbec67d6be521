"""The base of every stage's DataModule."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, TypeVar

import numpy
import torch
from jsonargparse.typing import NonNegativeInt, PositiveInt
from lightning import LightningDataModule
from lightning_utilities.core.apply_func import apply_to_collection
from torch import Tensor
from tqdm import tqdm

from comix_pl.corpora.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.models.codec import Codec, Word, pieces_of
from comix_pl.training.batching import Integers, pack, schedule

log = logging.getLogger(__name__)

Example = TypeVar("Example")


@dataclass
class Part(Generic[Example]):
    """Some examples out of an indexable collection, which may stay on disk."""

    collection: Any
    indices: Sequence[int]

    @classmethod
    def whole(cls, collection: Sequence[Example]) -> "Part[Example]":
        return cls(collection, range(len(collection)))

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, number: int) -> Example:
        return self.collection[self.indices[number]]


class StageData(LightningDataModule, ABC, Generic[Example]):
    """Plans every batch in advance from the seed, so that a resumed run sees the same ones."""

    def __init__(
        self,
        inputs: Inputs,
        codec: Codec,
        seed: int,
        tokens: NonNegativeInt = 100_000,
        batch_tokens: PositiveInt = 800,
        max_length: PositiveInt = 128,
        validations: PositiveInt = 2,
    ) -> None:
        """
        Args:
            tokens: How long to train: text pieces in sources and targets, without padding.
            batch_tokens: The most text pieces in a batch, with padding.
            max_length: Examples with more pieces than this in a sequence are left out, and counted.
            validations: How often to validate. The last time is at the last step.
        """
        super().__init__()
        self.inputs, self.codec, self.seed = inputs, codec, seed
        self.tokens, self.batch_tokens = tokens, batch_tokens
        self.max_length, self.validations = max_length, validations
        self.batches: list[Integers] = []

    @abstractmethod
    def parts(self) -> tuple[Part[Example], Part[Example]]:
        """The training and validation examples."""

    @abstractmethod
    def sides(self, example: Example) -> tuple[list[Word], list[Word]]:
        """An example's source and target, before any noise."""

    @abstractmethod
    def collate(self, examples: list[Example], random: Random) -> Any:
        """A batch. All its randomness comes from `random`."""

    def plan(self) -> None:
        """Measure the examples and lay out the batches, with the present codec."""
        train, validation = self.parts()
        self.validation, self.validation_lengths, _ = self._measure(validation, "validation")
        if self.tokens:
            self.train, lengths, self.pieces_in_use = self._measure(train, "training")
            self.batches = schedule(
                lengths, self.tokens, self.batch_tokens, self.seed, self.validations
            )
            epochs = self.tokens / lengths.sum()
            log.info("%d examples, %d steps, %.1f epochs", len(lengths), len(self.batches), epochs)

    def train_dataloader(self) -> Any:
        def from_present_step() -> Iterator[Any]:
            for step in range(self.trainer.global_step if self.trainer else 0, len(self.batches)):
                yield self._batch(self.train, self.batches[step], f"{self.seed}/{step}")

        return _Restartable(from_present_step)

    def val_dataloader(self) -> Any:
        """The same batches, with the same noise, every time."""
        batches = list(pack(self.validation_lengths, self.batch_tokens))
        return _Restartable(
            lambda: (
                self._batch(self.validation, b, f"validation/{n}") for n, b in enumerate(batches)
            )
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, _: int) -> Any:
        return apply_to_collection(batch, Tensor, Tensor.to, device, allow_frozen=True)

    def _batch(self, part: Part[Example], numbers: Integers, seed: str) -> Any:
        return self.collate([part[number] for number in numbers.tolist()], Random(seed))

    def _measure(self, part: Part[Example], name: str) -> tuple[Part[Example], Integers, set[int]]:
        """The examples that fit, their source and target lengths, and the pieces that they use."""
        frame = self.codec.frame
        framing = len(frame.source_prefix) + len(frame.source_suffix)
        kept, lengths = [], []
        pieces = {*frame.source_prefix, *frame.source_suffix, *frame.target_prefix, frame.mask}
        for number in tqdm(range(len(part)), desc=f"measuring {name}", delay=2, leave=False):
            source, target = self.sides(part[number])
            if (
                max(self.codec.source_length(source), len(self.codec.target(target)))
                <= self.max_length
            ):
                kept.append(part.indices[number])
                lengths.append((len(pieces_of(source)) + framing, len(pieces_of(target)) + 1))
                pieces.update(pieces_of([*source, *target]))
        if not kept:
            raise ComixError(f"no {name} example fits in --data.max_length={self.max_length}")
        if len(kept) < len(part):
            message = (
                "%d of %d %s examples exceed --data.max_length=%d and are left out of the loss"
            )
            log.warning(message, len(part) - len(kept), len(part), name, self.max_length)
        return Part(part.collection, kept), numpy.array(lengths), pieces


class _Restartable:
    """A loader that starts its batches afresh whenever Lightning iterates over it."""

    def __init__(self, start: Callable[[], Iterator[Any]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[Any]:
        return self._start()
