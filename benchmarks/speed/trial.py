"""What the contenders share: the examples, how steps are chosen, and the clock."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

import torch

from comix_pl.models.internals import product
from comix_pl.training.hardware import peak_memory_gb

EXAMPLES = 32  # in an update, on average
MAX_LENGTH = 128
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Trial:
    """`rows` hold a text and its label or translation. `steps` are timed, after one that is not."""

    work: str
    backbone: str
    rows: list[tuple[str, str]]
    steps: int
    precision: str = "32-true"


@dataclass(frozen=True)
class Timing:
    """`tokens` are real ones, without padding. `flops` is the rate spent in matrix products."""

    tokens: int
    seconds: float
    memory_gb: float
    flops: float | None = None

    @property
    def speed(self) -> float:
        return self.tokens / self.seconds


def miniature(epoch: Sequence[Batch], size: Callable[[Batch], int], steps: int) -> list[Batch]:
    """An epoch's batches at evenly spaced ranks in `size`, after the middle one as a warm-up.

    The first batches would not do: a sampler that groups by length starts with its longest.
    """
    ranked = sorted(epoch, key=size)
    chosen = [ranked[int((step + 0.5) * len(ranked) / steps)] for step in range(steps)]
    return [chosen[steps // 2], *chosen]


def call(function: str, *arguments: Any) -> Any:
    """Import `module.function` only now, and keep what it prints out of the results."""
    module, name = function.split(".")
    with redirect_stdout(sys.stderr):
        return getattr(import_module(f"{__package__}.{module}"), name)(*arguments)


def now() -> float:
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def peak_gb() -> float:
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated() / 1e9
    return peak_memory_gb() or float("nan")


def multiply_rate() -> float:
    """The best fp32 FLOP/s that this machine shows on large square matrices, by any library."""
    size, device = (8192, "cuda") if torch.cuda.is_available() else (2048, "cpu")
    matrix, best = torch.randn(size, size, device=device), 0.0
    ways: list[Callable[..., object]] = [torch.mm]
    if device == "cpu" and torch.backends.mkldnn.is_available():
        ways.append(product)
    for multiply in ways * 5:
        began = now()
        multiply(matrix, matrix)
        best = max(best, 2 * size**3 / (now() - began))
    return best
