"""fp32 matrix products through oneDNN, on the CPUs where torch's own choice, MKL, is slower."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_FEWEST_ROWS = 128  # below which laying the weights out costs more than it saves


def quick_products(device: torch.device) -> AbstractContextManager[object]:
    """Changes nothing but the rounding. bf16 products go through oneDNN anyway."""
    amd = "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
    plain = device.type == "cpu" and not torch.is_autocast_enabled("cpu")
    return OneDNN() if amd and plain and torch.backends.mkldnn.is_available() else nullcontext()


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
