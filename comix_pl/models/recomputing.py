"""The settings for computing activations again in the backward pass, with the same dropout."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor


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
