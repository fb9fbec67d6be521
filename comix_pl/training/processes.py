"""Divide work between the processes of a job and pool the results. Alone, a process does it all."""

import logging
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

import torch
from torch import distributed

Item = TypeVar("Item")
Result = TypeVar("Result")


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_global_zero() -> bool:
    """Whether this is the leader: the only process that logs and writes files."""
    return rank() == 0


def share() -> slice:
    """This process's items, when they are dealt out in turn."""
    return slice(rank(), None, count())


def exchange_device() -> torch.device:
    """The device for tensors that go between processes. A user's Trainer may have NCCL alone."""
    if count() > 1 and distributed.get_backend() == "nccl":
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("cpu")


def broadcast(value: Item) -> Item:
    """The leader's value. Every process waits here for it."""
    values = [value]
    if count() > 1:
        distributed.broadcast_object_list(values)
    return values[0]


def all_reduce(values: Sequence[float]) -> list[float]:
    """Each value's sum over the processes."""
    totals = torch.tensor(values, dtype=torch.float64, device=exchange_device())
    if count() > 1:
        distributed.all_reduce(totals)
    return totals.tolist()


def all_gather(local_items: Sequence[Item]) -> list[Item]:
    """Join every process's share, in the order in which the items were dealt."""
    shares: list[Any] = [local_items] * count()
    if count() > 1:
        distributed.all_gather_object(shares, local_items)
    gap = object()  # it fills up the shorter shares
    return [
        item for turn in zip_longest(*shares, fillvalue=gap) for item in turn if item is not gap
    ]


def work_on_share(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Run `work` on this process's share of the items. Its warnings are shown, leader or not."""
    local_items = list(items[share()])
    muted_level = logging.root.manager.disable
    logging.disable(logging.NOTSET)
    try:
        return work(local_items) if local_items else []
    finally:
        logging.disable(muted_level)


def map_across_processes(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Return `work(items)` in every process, though each does only its share."""
    return all_gather(work_on_share(work, items))
