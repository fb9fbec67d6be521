import torch
from torch.utils.checkpoint import checkpoint

from comix_pl.models.internals import checkpoint_options


def test_a_mac_s_gpu_draws_the_same_dropout_again(monkeypatch):
    """A generator that torch knows nothing of stands for the GPU's."""
    generator = torch.Generator().manual_seed(0)
    monkeypatch.setattr(torch.mps, "get_rng_state", generator.get_state)
    monkeypatch.setattr(torch.mps, "set_rng_state", generator.set_state)

    def dropped(values):
        return values * (torch.rand(values.shape, generator=generator) > 0.5)

    for device, is_right in ("mps", True), ("cpu", False):
        ones = torch.ones(64, requires_grad=True)
        output = checkpoint(dropped, ones, **checkpoint_options(torch.device(device)))
        output.sum().backward()
        assert ones.grad.equal(output) == is_right
