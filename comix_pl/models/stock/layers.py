"""Cut a model whose layout is not known."""

import logging

from torch import nn
from transformers import PreTrainedConfig

log = logging.getLogger(__name__)


def keep_first(root: nn.Module, config: PreTrainedConfig, count: int | None, name: str) -> None:
    """Keep the lowest layers of the stack in `root`, whose size is the config's `name`.

    Evenly spaced ones would not do, since a layer's place may decide what kind it is.
    """
    depth = getattr(config, name, None)
    if not count or (depth and count >= depth):
        return
    stacks = [m for m in root.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if len(stacks) != 1:
        log.warning("the layers of a %s model cannot be told apart, so all stay", config.model_type)
        return
    del stacks[0][count:]
    for key, value in list(vars(config).items()):
        if key in ("layer_types", "attention_window") and isinstance(value, list):
            setattr(config, key, value[:count])
    setattr(config, name, count)
