"""DataLoaders for batches that a DataModule has already planned and shared between processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import torch
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

Item = TypeVar("Item")

Loader = DataLoader[object]
_CHUNK = 1024


class Chunk(Generic[Item]):
    """Examples to predict for. Each process gets them all, and sorts its share into batches."""

    def __init__(self, items: Sequence[Item], task: str = "") -> None:
        self.items, self.task = items, task


def chunks(items: Sequence[Item], task: str = "") -> Iterator[Chunk[Item]]:
    return (Chunk(items[n : n + _CHUNK], task) for n in range(0, len(items), _CHUNK))


class _EpochSampler(DistributedSampler[int]):
    """An epoch's batch numbers. Being a DistributedSampler, it is not divided again."""

    def __init__(self, length: int, done: Callable[[], int], total: int) -> None:
        self._length, self._done, self._total = length, done, total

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


def planned_loader(
    collate: Callable[[int], object], total: int, epochs: int, done: Callable[[], int]
) -> Loader:
    """`total` batches by number, in equal `epochs`. It goes on after those that are `done`."""
    sampler = _EpochSampler(total // epochs, done, total)
    # With a generator of its own, a loader leaves the seeded draws of weights alone.
    return DataLoader(
        range(total),  # type: ignore[arg-type]
        batch_size=None,
        sampler=sampler,
        collate_fn=collate,  # type: ignore[arg-type]
        generator=torch.Generator(),
    )


def stream_loader(start: Callable[[], Iterable[object]]) -> Loader:
    """It starts its batches afresh whenever it is iterated over."""
    return DataLoader(
        _Stream(start), batch_size=None, collate_fn=lambda batch: batch, generator=torch.Generator()
    )
