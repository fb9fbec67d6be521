"""Keep training's main memory small, and its pages mapped."""

import ctypes
import os
import platform
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def tune_heap(precision: str) -> None:
    """Call it before the first tensor operation."""
    if platform.libc_ver()[0] != "glibc":
        return
    # Reuse freed tensors. Otherwise every step faults their pages in again.
    trim_threshold, most_mappings = -1, -4  # from malloc.h
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(most_mappings, 0)
    # oneDNN caches a kernel for each shape, and those keep freed tensors from merging. bf16 needs
    # the cache, since it decodes through oneDNN too.
    if precision == "32-true":
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
        os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's own cache of them


def recomputing(device: torch.device) -> AbstractContextManager[object]:
    """Work GELU's and layer norm's outputs out again in the backward pass, to save neither."""
    if device.type != "cpu":
        return nullcontext()
    return torch.autograd.graph.saved_tensors_hooks(_recipe, lambda recipe: recipe())


def _recipe(saved: Tensor) -> Callable[[], Tensor]:
    node: Any = (saved if saved._base is None else saved._base).grad_fn
    if node and node.name() == "GeluBackward0":
        again = partial(functional.gelu, node._saved_self, approximate=node._saved_approximate)
    elif node and node.name() == "NativeLayerNormBackward0":
        names = "input", "result1", "result2", "weight", "bias"
        again = partial(_normalized, *(getattr(node, f"_saved_{name}") for name in names))
    else:
        return saved.detach().detach
    view = saved.shape, saved.stride(), saved.storage_offset()
    return lambda: again().as_strided(*view)


def _normalized(inputs: Tensor, mean: Tensor, scale: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    return (inputs - mean).mul_(scale).mul_(gain).add_(bias).to(inputs.dtype).contiguous()


def peak_memory_gb() -> float | None:
    """The most main memory that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
