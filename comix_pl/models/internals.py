"""Two places where we reach into torch: quicker matrix products, and repeatable dropout.

`quick_products` sends fp32 matrix products through oneDNN where that is quicker than torch's own
choice, MKL: on AMD processors with AVX-512, which MKL leaves unused. It changes nothing but the
rounding. It needs a private API of torch, and so is on only for the versions that were tested.

`checkpoint_options` are the settings for computing activations again in the backward pass, with
the same dropout.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

TESTED_TORCH = ("2.13",)
_FEWEST_ROWS = 128  # below which laying the weights out costs more than it saves


def quick_products(device: torch.device) -> AbstractContextManager[object]:
    """A context in which fp32 linear layers use oneDNN, where that is quicker.

    It does nothing under autocast, since bf16 products go through oneDNN anyway.
    """
    is_fp32_on_cpu = device.type == "cpu" and not torch.is_autocast_enabled("cpu")
    return OneDNN() if is_fp32_on_cpu and _onednn_is_quicker() else nullcontext()


def limit_kernel_cache(precision: str) -> None:
    """Turn oneDNN's kernel cache off for an fp32 run. Call this before any tensor work.

    The cache has a kernel for each shape, which keeps the memory of freed tensors from merging.
    bf16 needs the cache, since it decodes through oneDNN too.
    """
    if precision == "32-true" and _onednn_is_quicker():
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
        os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's own cache of them


def _onednn_is_quicker() -> bool:
    cpu = torch.cpu.get_capabilities()
    torch_release = ".".join(torch.__version__.split(".")[:2])
    is_suited = "AMD" in cpu.get("cpu_name", "") and bool(cpu.get("avx512_f"))
    return torch_release in TESTED_TORCH and is_suited and torch.backends.mkldnn.is_available()


def product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Compute `functional.linear` through oneDNN, without a gradient."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class OneDNN(TorchFunctionMode):
    """A context in which `functional.linear` goes through oneDNN, for large fp32 inputs."""

    def __torch_function__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and not kwargs:
            inputs, weight = args[:2]
            bias = args[2] if len(args) > 2 else None
            if inputs.dtype == torch.float32 and inputs.shape[:-1].numel() >= _FEWEST_ROWS:
                rows = _Linear.apply(inputs.flatten(0, -2), weight, bias)
                return rows.unflatten(0, inputs.shape[:-1])
        return function(*args, **(kwargs or {}))


class _Linear(torch.autograd.Function):
    """`product` with its gradient, for inputs of [rows, width]."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return product(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        for_inputs, for_weight, for_bias = context.needs_input_grad
        return (
            product(gradient, weight.T) if for_inputs else None,
            product(gradient.T, inputs.T) if for_weight else None,
            gradient.sum(0) if for_bias else None,
        )


def checkpoint_options(device: torch.device) -> dict[str, Any]:
    """The keywords for torch's `checkpoint`, with which it repeats the same random draws.

    By itself, it restores every random state but a Mac GPU's.
    """
    options: dict[str, Any] = {"use_reentrant": False}
    if device.type == "mps":
        options["context_fn"] = _same_mps_draws
    return options


def _same_mps_draws() -> tuple[AbstractContextManager[None], AbstractContextManager[None]]:
    """Contexts for the forward pass, which starts now, and for its repetition."""
    return nullcontext(), _mps_state(torch.mps.get_rng_state())


@contextmanager
def _mps_state(state: Tensor) -> Iterator[None]:
    """Give the Mac's GPU this random state for a while."""
    present = torch.mps.get_rng_state()
    torch.mps.set_rng_state(state)
    try:
        yield
    finally:
        torch.mps.set_rng_state(present)
