"""What this machine offers."""

import logging
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from comix_pl.devices import usual_device
from comix_pl.errors import ComixError
from comix_pl.logs import ONCE
from comix_pl.models.internals import quick_products

log = logging.getLogger(__name__)

Precision = Literal["32-true", "bf16-mixed", "16-mixed"]


def accelerator(asked: str, devices: int = 1) -> str:
    """cuda, mps or cpu, if there are enough of it. A Mac has one GPU."""
    if asked == "auto":
        asked = usual_device()
        asked = "cpu" if asked == "mps" and devices > 1 else asked
    found = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if found.get(asked, devices) < devices:
        raise ComixError(f"the job needs {devices} GPUs a node, but torch finds {found[asked]}")
    return asked


def precision(
    accelerator: str = "auto", asked: Precision | Literal["auto"] = "auto", takes_fp16: bool = True
) -> Precision:
    """Unless asked for, bf16 only where the hardware has it; emulated, it is slower than fp32."""
    device = usual_device() if accelerator == "auto" else accelerator
    if asked == "16-mixed" and device == "cpu":
        raise ComixError("--trainer.precision=16-mixed needs a GPU; a CPU takes bf16-mixed")
    if asked != "auto":
        return asked
    if device == "cuda" and torch.cuda.is_available():
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return "bf16-mixed"
        return "16-mixed" if takes_fp16 else "32-true"
    features = torch.cpu.get_capabilities()
    is_native = device == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16"))
    return "bf16-mixed" if is_native else "32-true"


@contextmanager
def quick_kernels(device: torch.device) -> Iterator[None]:
    """In bf16 on a CPU, fused attention's backward pass is slower than plain matrix products."""
    slow = device.type == "cpu" and torch.is_autocast_enabled("cpu")
    with sdpa_kernel(SDPBackend.MATH) if slow else nullcontext(), quick_products(device):
        yield


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"the GPU of {name}" if device.type == "mps" else f"{name}, {os.cpu_count()} cores"


def announce(device: torch.device, precision: str, processes: int) -> None:
    several = f" x {processes}" * (processes > 1)
    log.info("on %s%s, in %s", describe(device), several, precision, extra=ONCE)
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if shutil.which("nvidia-smi") and not (torch.cuda.is_available() or is_hidden):
        build = f"for CUDA {torch.version.cuda}" if torch.version.cuda else "without CUDA"
        message = "this machine has NVIDIA's driver, but torch, built %s, finds no GPU to use"
        log.warning(message, build, extra=ONCE)


def peak_memory_gb() -> float | None:
    """The most main memory that this process has held, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)
