"""What the rest of the library needs to know about a family of backbones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM

# Rewrites self-attention's input, given that input and the block's queries and keys for it.
Mix = Callable[[Tensor, Tensor, Tensor], Tensor]


class Blocks(Protocol):
    """A stock encoder's sub-blocks, callable one at a time. States are [batch, length, width]."""

    layers: Sequence[Any]

    def embed(self, tokens: Tensor) -> Tensor:
        """Add positions, from 0, to token embeddings."""

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        """Self-attention with its residual and norm. `mask` is additive and has four axes."""

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        """The feed-forward block with its residual and norm."""

    def finish(self, states: Tensor) -> Tensor:
        """Whatever follows the last layer."""

    def copy_attention(self, layer: Any) -> nn.Module:
        """A copy of a layer's self-attention, which `attend` takes in place of the layer."""


@dataclass(frozen=True)
class Frame:
    """The special token ids around a backbone's input and output."""

    source_prefix: tuple[int, ...]
    source_suffix: tuple[int, ...]
    target_prefix: tuple[int, ...]
    end: int
    pad: int
    mask: int


@dataclass(frozen=True)
class Family:
    blocks: Callable[[Any], Blocks]
    frame: Callable[[Any, str], Frame]
    tokenizer_options: dict[str, Any]
    phonetic_model: Any

    def register(self) -> None:
        config = self.phonetic_model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoModelForSeq2SeqLM.register(config, self.phonetic_model, exist_ok=True)
