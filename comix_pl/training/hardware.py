"""What this machine offers."""

import os
import platform
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Literal

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from comix_pl.errors import ComixError

Precision = Literal["32-true", "bf16-mixed", "16-mixed"]


def accelerator(asked: str, devices: int = 1) -> str:
    """cuda or cpu, if there are enough of it."""
    if asked == "auto":
        asked = "cuda" if torch.cuda.is_available() else "cpu"
    if asked == "cuda" and (found := torch.cuda.device_count()) < devices:
        raise ComixError(f"the job needs {devices} GPUs a node, but torch finds {found}")
    return asked


def precision(accelerator: str = "auto", asked: Precision | Literal["auto"] = "auto") -> Precision:
    """Unless asked for, bf16 only where the hardware has it; emulated, it is slower than fp32."""
    if asked == "16-mixed" and accelerator == "cpu":
        raise ComixError("--trainer.precision=16-mixed needs a GPU; a CPU takes bf16-mixed")
    if asked != "auto":
        return asked
    if accelerator != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return "bf16-mixed" if native else "32-true"


def training_attention(device: torch.device) -> AbstractContextManager[object]:
    """In bf16 on a CPU, the fused kernel's backward pass is slower than plain matrix products."""
    slow = device.type == "cpu" and torch.is_autocast_enabled("cpu")
    return sdpa_kernel(SDPBackend.MATH) if slow else nullcontext()


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name}, {os.cpu_count()} cores"


def peak_memory_gb() -> float | None:
    """The most main memory that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
