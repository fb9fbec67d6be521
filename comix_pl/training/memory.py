"""Keep training's main memory small, and its pages mapped."""

import ctypes
import os
import platform
import sys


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


def peak_memory_gb() -> float | None:
    """The most main memory that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
