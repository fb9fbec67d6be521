"""What the contenders share: the examples, how steps are chosen, and the clock."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

import torch

from comix_pl.models.internals import product
from comix_pl.training.hardware import peak_memory_gb

EXAMPLES = 32  # in an update, on average
MAX_LENGTH = 128
COMIX = sys.executable, "-m", "comix_pl.cli"
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Trial:
    """The training that each contender is timed on.

    Attributes:
        work: `classification`, `mlm` or `translation`.
        rows: Each is a text with its label or translation.
        steps: How many steps are timed, after a warm-up step.
    """

    work: str
    backbone: str
    rows: list[tuple[str, str]]
    steps: int
    precision: str = "32-true"


@dataclass(frozen=True)
class Timing:
    """What a contender did in a trial's timed steps.

    Attributes:
        tokens: The real tokens, without padding.
        flops: The operations a second that went into matrix products, if they were counted.
    """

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


def apart(function: str, *arguments: object, **keywords: object) -> Any:
    """Call `module.function` in a fresh process, so that its imports and memory are its own."""
    print(f"timing {function}", file=sys.stderr)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, function, *arguments, **keywords).result()


def _call(function: str, *arguments: object, **keywords: object) -> Any:
    """Import `module.function` only now, and keep what it prints out of the results."""
    module, name = function.split(".")
    with redirect_stdout(sys.stderr):
        return getattr(import_module(f"{__package__}.{module}"), name)(*arguments, **keywords)


def environment() -> dict[str, str]:
    """For a `COMIX` command, which is not to get the benchmark's own arguments."""
    return os.environ | {"COMIX_ARGS": "", "COMIX_TOKEN": ""}


def now() -> float:
    """Read the clock, once any accelerator has finished its queued work."""
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def peak_gb() -> float:
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated() / 1e9
    return peak_memory_gb() or float("nan")


def multiply_rate() -> float:
    """The best fp32 FLOP/s that this machine shows on large square matrices, by any library."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    size = 8192 if device == "cuda" else 2048
    matrix = torch.randn(size, size, device=device)
    ways: list[Callable[..., object]] = [torch.mm]
    if device == "cpu" and torch.backends.mkldnn.is_available():
        ways.append(product)
    best = 0.0
    for multiply in ways * 5:
        began = now()
        multiply(matrix, matrix)
        best = max(best, 2 * size**3 / (now() - began))
    return best
