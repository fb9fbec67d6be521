"""Speed-ups on a CPU that need torch's private APIs, and so are on only where they were tested.

They change nothing but the rounding.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

TESTED_TORCH = ("2.13",)
_FEWEST_ROWS = 128  # below which laying the weights out costs more than it saves


def _is_tested(device: torch.device) -> bool:
    return device.type == "cpu" and ".".join(torch.__version__.split(".")[:2]) in TESTED_TORCH


def quick_products(device: torch.device) -> AbstractContextManager[object]:
    """fp32 matrix products through oneDNN, where it is quicker than torch's own choice, MKL.

    That is on AMD processors with AVX-512, which MKL leaves unused. Without it, oneDNN is the
    slower. bf16 products go through oneDNN anyway.
    """
    cpu = torch.cpu.get_capabilities()
    gains = "AMD" in cpu.get("cpu_name", "") and cpu.get("avx512_f")
    is_on = gains and _is_tested(device) and not torch.is_autocast_enabled("cpu")
    return OneDNN() if is_on and torch.backends.mkldnn.is_available() else nullcontext()


def product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `linear`, without a gradient."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class OneDNN(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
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


def recomputing(device: torch.device) -> AbstractContextManager[object]:
    """Work GELU's and layer norm's outputs out again in the backward pass, to save neither."""
    if not _is_tested(device):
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
