"""Choose the accelerator, precision and kernels that suit this machine, and describe it."""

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
    """Settle on `cuda`, `mps` or `cpu`, and refuse if this node has too few such devices.

    Args:
        asked: Any of those three, or `auto`.
        devices: How many the job needs on each node.
    """
    chosen = asked
    if asked == "auto":
        chosen = usual_device()
        if chosen == "mps" and devices > 1:  # a Mac has a single GPU
            chosen = "cpu"
    gpus = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}
    if chosen in gpus and gpus[chosen] < devices:
        raise ComixError(f"the job needs {devices} GPUs a node, but torch finds {gpus[chosen]}")
    return chosen


def precision(
    accelerator: str = "auto", asked: Precision | Literal["auto"] = "auto", takes_fp16: bool = True
) -> Precision:
    """Settle on the precision to train in.

    Args:
        accelerator: `cuda`, `mps`, `cpu` or `auto`.
        asked: The user's choice. `auto` takes bf16 only where the hardware has it, because
            emulated bf16 is slower than fp32.
        takes_fp16: Whether `auto` may take fp16 on a CUDA GPU that has no bf16.
    """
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
    cpu_has_bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
    return "bf16-mixed" if device == "cpu" and cpu_has_bf16 else "32-true"


@contextmanager
def quick_kernels(device: torch.device) -> Iterator[None]:
    """Within the block, use the kernels that train fastest on this device.

    In bf16 on a CPU, fused attention's backward pass is slower than plain matrix products.
    """
    is_fused_slow = device.type == "cpu" and torch.is_autocast_enabled("cpu")
    attention_kernel = sdpa_kernel(SDPBackend.MATH) if is_fused_slow else nullcontext()
    with attention_kernel, quick_products(device):
        yield


def describe(device: torch.device) -> str:
    """The device's name, for the log and for a model's record."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"the GPU of {name}" if device.type == "mps" else f"{name}, {os.cpu_count()} cores"


def announce(device: torch.device, precision: str, processes: int) -> None:
    """Log what training runs on, and warn if there may be a GPU that torch cannot use."""
    times = f" x {processes}" if processes > 1 else ""
    log.info("on %s%s, in %s", describe(device), times, precision, extra=ONCE)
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

    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes / 1e9, 2)
