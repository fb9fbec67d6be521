"""DataLoaders for batches that a DataModule has already planned and shared between processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import torch
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

Item = TypeVar("Item")

Loader = DataLoader[object]
_CHUNK_SIZE = 1024


class Chunk(Generic[Item]):
    """Examples to predict for. Each process gets them all, and sorts its share into batches."""

    def __init__(self, items: Sequence[Item], task: str = "") -> None:
        self.items = items
        self.task = task


def chunks(items: Sequence[Item], task: str = "") -> Iterator[Chunk[Item]]:
    """Cut the examples of the named task into chunks, in order."""
    for start in range(0, len(items), _CHUNK_SIZE):
        yield Chunk(items[start : start + _CHUNK_SIZE], task)


def planned_loader(
    collate: Callable[[int], object], total: int, epochs: int, done: Callable[[], int]
) -> Loader:
    """A loader that yields the next epoch's batches whenever it is iterated over.

    Args:
        collate: Makes the batch that has a number.
        total: How many batches there are in all.
        epochs: How many equal epochs they are cut into.
        done: Says how many batches have been trained on. The loader goes on after those.
    """
    sampler = _EpochSampler(total // epochs, done, total)
    # With a separate generator, a loader leaves the seeded draws of weights alone.
    return DataLoader(
        range(total),  # type: ignore[arg-type]
        batch_size=None,
        sampler=sampler,
        collate_fn=collate,  # type: ignore[arg-type]
        generator=torch.Generator(),
    )


def stream_loader(start: Callable[[], Iterable[object]]) -> Loader:
    """A loader that yields the batches of a fresh `start()` whenever it is iterated over."""
    return DataLoader(
        _Stream(start), batch_size=None, collate_fn=lambda batch: batch, generator=torch.Generator()
    )


class _EpochSampler(DistributedSampler[int]):
    """Yields an epoch's batch numbers. Lightning does not divide a DistributedSampler again."""

    def __init__(self, length: int, done: Callable[[], int], total: int) -> None:
        self._length = length
        self._done = done
        self._total = total

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[int]:
        start = self._done()
        yield from range(start, min(start + self._length, self._total))


class _Stream(IterableDataset[object]):
    def __init__(self, start: Callable[[], Iterable[object]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[object]:
        return iter(self._start())
