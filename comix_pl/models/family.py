"""What the rest of the library needs to know about a family of backbones."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from comix_pl.errors import ComixError

# Rewrites self-attention's input, given that input and the block's queries and keys for it.
Mix = Callable[[Tensor, Tensor, Tensor], Tensor]


class Blocks(Protocol):
    """A stock encoder's sub-blocks, callable one at a time. States are [batch, length, width]."""

    layers: Sequence[Any]

    def embed(self, tokens: Tensor, segments: Tensor | None = None) -> Tensor:
        """Add positions, from 0, to token embeddings; and token types, if the family has them."""

    def attend(self, layer: Any, states: Tensor, mask: Tensor, mix: Mix | None = None) -> Tensor:
        """Self-attention with its residual and norm. `mask` is additive and has four axes."""

    def feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        """The feed-forward block with its residual and norm."""

    def finish(self, states: Tensor) -> Tensor:
        """Whatever follows the last layer."""

    def copy_attention(self, layer: Any) -> nn.Module:
        """A copy of a layer's self-attention, which `attend` takes in place of the layer."""


def mixed(mix: Mix | None, inputs: Tensor, query: Any, key: Any, heads: int) -> Tensor:
    """What self-attention receives in place of `inputs`, given its two projections."""
    if mix is None:
        return inputs
    queries, keys = (
        project(inputs).unflatten(-1, (heads, -1)).transpose(1, 2) for project in (query, key)
    )
    return mix(inputs, queries, keys)


def copy_parts(layer: Any, names: Sequence[str]) -> nn.Module:
    """Copies of some of a layer's modules, which go on sharing its config."""
    shared = {id(part.config): part.config for part in layer.modules() if hasattr(part, "config")}
    return nn.ModuleDict({name: deepcopy(getattr(layer, name), shared) for name in names})


@dataclass(frozen=True)
class Frame:
    """The special token ids around a backbone's input and output.

    Attributes:
        target_prefix: Empty for a model that has no decoder.
        separators: How many `end` tokens stand between two sentences.
        segments: Whether the model is told which of two sentences a token is in.
    """

    source_prefix: tuple[int, ...]
    source_suffix: tuple[int, ...]
    target_prefix: tuple[int, ...]
    end: int
    pad: int
    mask: int
    separators: int = 1
    segments: bool = False


def encoder_frame(tokenizer: Any, language: str) -> Frame:
    start, end, mask = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id
    if None in (start, end, mask):
        raise ComixError(f"{tokenizer.name_or_path} lacks a start, separator or mask token")
    separators = tokenizer.num_special_tokens_to_add(pair=True) - 2
    segments = "token_type_ids" in tokenizer.model_input_names
    return Frame((start,), (end,), (), end, tokenizer.pad_token_id, mask, separators, segments)


@dataclass(frozen=True)
class Family:
    blocks: Callable[[Any], Blocks]
    frame: Callable[[Any, str], Frame]
    tokenizer_options: dict[str, Any]


@dataclass(frozen=True)
class Seq2SeqFamily(Family):
    phonetic_model: Any

    def register(self) -> None:
        config = self.phonetic_model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoModelForSeq2SeqLM.register(config, self.phonetic_model, exist_ok=True)


@dataclass(frozen=True)
class EncoderFamily(Family):
    """
    Attributes:
        prefix: What the family's class names begin with in `transformers`.
        stack: The path to the list of layers in the base model; None if one layer is repeated.
        transform: Given a masked language model and states, its head up to the tied embeddings.
        classify: Given a sequence classifier and states, its logits.
        unused_positions: How many position embeddings no token gets.
    """

    prefix: str
    stack: str | None
    transform: Callable[[Any, Tensor], Tensor]
    classify: Callable[[Any, Tensor], Tensor]
    unused_positions: int = 0
