"""Which device to work on, and how to tell that its memory has run out."""

import sys

_OUT_OF_MEMORY_PHRASES = ("MPS backend out of memory", "DefaultCPUAllocator")


def usual_device() -> str:
    """The first of `cuda`, `mps` and `cpu` that this machine has."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an error says that a device's memory ran out. This does not import torch."""
    if isinstance(error, MemoryError):
        return True
    torch = sys.modules.get("torch")
    if torch and isinstance(error, torch.OutOfMemoryError):  # which only CUDA raises
        return True
    return isinstance(error, RuntimeError) and any(
        phrase in str(error) for phrase in _OUT_OF_MEMORY_PHRASES
    )
