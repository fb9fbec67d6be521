"""The optimizer and its schedule."""

from collections import defaultdict
from collections.abc import Mapping

from torch.nn import Parameter
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR
from transformers import PreTrainedConfig

from comix_pl.training.chain.options import ModelOptions


def usual_rate(config: PreTrainedConfig) -> float:
    """The learning rate for fine-tuning: 5e-5 for a base model, of width 768 and 12 layers.

    It is lower for a wider or deeper model: 1e-4 for MiniLM, and 2.7e-5 for a large model.
    """
    config = config.get_text_config()
    return 5e-5 * 768 / config.hidden_size * (12 / config.num_hidden_layers) ** 0.5


def adamw(rates: Mapping[Parameter, float], options: ModelOptions, fused: bool) -> AdamW:
    """AdamW, with a rate per parameter. Biases and norms do not decay."""
    groups = defaultdict(list)
    for parameter, rate in rates.items():
        if parameter.requires_grad:
            decay = options.weight_decay if parameter.ndim > 1 else 0
            groups[float(rate), float(decay)].append(parameter)
    return AdamW(
        [
            {"params": group, "lr": rate, "weight_decay": decay}
            for (rate, decay), group in groups.items()
        ],
        betas=(0.9, float(options.adam_beta2)),
        eps=float(options.adam_epsilon),
        fused=fused,
    )


def warm_up_and_decay(optimizer: Optimizer, steps: int, warmup: float) -> LambdaLR:
    """A straight rise over the first `warmup` share of the steps, then a straight fall."""
    rising_steps = max(round(steps * warmup), 1)

    def share_of_peak(step: int) -> float:
        rise = (step + 1) / rising_steps
        fall = max(steps - step, 0) / (steps - rising_steps + 1)
        return min(rise, fall)

    return LambdaLR(optimizer, share_of_peak)
