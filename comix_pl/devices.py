"""Which device to work on, and what to say when its memory runs out."""

import sys


def usual_device() -> str:
    """cuda, mps or cpu."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an exception of its own for that."""
    torch = sys.modules.get("torch")
    if isinstance(error, (MemoryError, torch.OutOfMemoryError) if torch else MemoryError):
        return True
    phrases = "MPS backend out of memory", "DefaultCPUAllocator"
    return isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
