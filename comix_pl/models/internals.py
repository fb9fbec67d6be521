"""The one speed-up that needs a private API of torch, and so is on only where it was tested.

fp32 matrix products go through oneDNN where that is quicker than torch's own choice, MKL: on AMD
processors with AVX-512, which MKL leaves unused. It changes nothing but the rounding.

The settings for computing activations again in the backward pass, with the same dropout.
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


def _gains() -> bool:
    cpu = torch.cpu.get_capabilities()
    is_tested = ".".join(torch.__version__.split(".")[:2]) in TESTED_TORCH
    is_suited = "AMD" in cpu.get("cpu_name", "") and bool(cpu.get("avx512_f"))
    return is_tested and is_suited and torch.backends.mkldnn.is_available()


def quick_products(device: torch.device) -> AbstractContextManager[object]:
    """bf16 products go through oneDNN anyway."""
    is_plain = device.type == "cpu" and not torch.is_autocast_enabled("cpu")
    return OneDNN() if is_plain and _gains() else nullcontext()


def limit_kernel_cache(precision: str) -> None:
    """oneDNN caches a kernel for each shape, which keeps freed tensors from merging.

    bf16 needs the cache, since it decodes through oneDNN too. Call this before any tensor work.
    """
    if precision == "32-true" and _gains():
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
        os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's own cache of them


def product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `linear`, without a gradient."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class OneDNN(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and not kwargs:
            (inputs, weight), bias = args[:2], args[2] if args[2:] else None
            if inputs.dtype == torch.float32 and inputs.shape[:-1].numel() >= _FEWEST_ROWS:
                rows = _Linear.apply(inputs.flatten(0, -2), weight, bias)
                return rows.unflatten(0, inputs.shape[:-1])
        return function(*args, **kwargs or {})


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return product(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), needed = context.saved_tensors, context.needs_input_grad
        return (
            product(gradient, weight.T) if needed[0] else None,
            product(gradient.T, inputs.T) if needed[1] else None,
            gradient.sum(0) if needed[2] else None,
        )


def checkpoint_options(device: torch.device) -> dict[str, Any]:
    """For torch's `checkpoint`, which restores every random state but a Mac GPU's."""
    options: dict[str, Any] = {"use_reentrant": False}
    if device.type == "mps":
        options["context_fn"] = _same_mps_draws
    return options


def _same_mps_draws() -> tuple[AbstractContextManager[None], AbstractContextManager[None]]:
    """Contexts for the forward pass, which starts now, and for its repetition."""
    return nullcontext(), _mps_state(torch.mps.get_rng_state())


@contextmanager
def _mps_state(state: Tensor) -> Iterator[None]:
    present = torch.mps.get_rng_state()
    torch.mps.set_rng_state(state)
    try:
        yield
    finally:
        torch.mps.set_rng_state(present)
