"""Validate and keep a running average of the weights, which is steadier than the last ones."""

import torch
from lightning import Callback, Trainer
from torch.optim import Optimizer

# Update t counts as t ** 3 (Shamir and Zhang 2013), so that no setting depends on a run's length.
_POWER = 3
_OTHER, _SWAPPED = "other_weights", "holds_raw_weights"


class Averaging(Callback):
    """The model holds the average from a validation to the next batch, and after training.

    The other set of weights is in the optimizer's state, so it is saved and sharded with that.
    Lightning's own callback copies the whole module, frozen embeddings too, and cannot shard.
    """

    def on_fit_start(self, trainer: Trainer, *_: object) -> None:
        """Before a sharded checkpoint loads, which restores only what a trial step leaves."""
        self._hook = trainer.optimizers[0].register_step_post_hook(
            lambda optimizer, *_: _update(optimizer, trainer.global_step)
        )

    def on_train_batch_start(self, trainer: Trainer, *_: object) -> None:
        _use_average(trainer.optimizers[0], False)

    def on_validation_start(self, trainer: Trainer, *_: object) -> None:
        if trainer.state.fn == "fit":
            _use_average(trainer.optimizers[0], True)

    def on_train_end(self, trainer: Trainer, *_: object) -> None:
        self._hook.remove()
        _use_average(trainer.optimizers[0], True)


@torch.no_grad()
def _update(optimizer: Optimizer, earlier_steps: int) -> None:
    for weight, state in optimizer.state.items():
        if _OTHER in state:
            state[_OTHER].lerp_(weight, (_POWER + 1) / (earlier_steps + _POWER + 1))
        else:
            state[_OTHER] = weight.clone()


@torch.no_grad()
def _use_average(optimizer: Optimizer, wanted: bool) -> None:
    if optimizer.param_groups[0].get(_SWAPPED, False) == wanted:
        return
    optimizer.param_groups[0][_SWAPPED] = wanted
    for weight, state in optimizer.state.items():
        other, state[_OTHER] = state[_OTHER], weight.clone()
        weight.copy_(other)
