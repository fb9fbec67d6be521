"""The phonetic channel (CoMix, section 3.3).

The channel is a twin of the stock encoder: it keeps alternate layers, has a self-attention of its
own in each, and shares every other weight.

A row of input ids is the text's pieces followed by the phonetic pieces, which are numbered from
the end of the text vocabulary. The encoder parts them, encodes each channel and joins them again.
So the memory is as long as the input, and the stock decoder and `generate` work unchanged.

The phonetic channel of a model that has no decoder to attend to it.

Each word's phonetic states are averaged and added to its text states through one matrix, and the
first token gets the average over the sentence. So the stock heads read both channels unchanged.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from comix_pl.errors import ComixError
from comix_pl.models.family import EncoderFamily, Family
from comix_pl.models.guidance import Guidance, additive, embedded, stock_forward

log = logging.getLogger(__name__)


# The gate is a bias on the decoder's attention scores for phonetic keys. Closed, it hides them.
# The scale lets it move faster than a weight does at the same learning rate.
GATE_CLOSED = -10.0
GATE_SCALE = 200.0

NEEDS_SOUNDS = (
    "this model reads phonetic pieces after the text's: "
    "get its input from comix_pl.load(folder).encode(texts)"
)


@dataclass
class Memory(BaseModelOutput):
    """Encoder output. `key_bias`, [batch, length], is the gate at each position, if any."""

    key_bias: Tensor | None = None


class PhoneticChannel(nn.Module):
    """All that the channel adds: embeddings, and a self-attention in alternate layers."""

    def __init__(
        self, family: Family, encoder: PreTrainedModel, pieces: int, width: int, gated: bool
    ) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(pieces, width)
        self.gate = nn.Parameter(torch.zeros(1)) if gated else None
        self.family, self.attention = family, nn.ModuleDict()
        self.copy_attention(encoder)

    def gate_bias(self) -> Tensor | None:
        return None if self.gate is None else GATE_CLOSED + GATE_SCALE * self.gate

    def set_gate_bias(self, bias: float) -> None:
        if self.gate is not None:
            nn.init.constant_(self.gate, (bias - GATE_CLOSED) / GATE_SCALE)
        elif bias != GATE_CLOSED:
            log.warning("--model.gate_bias has no effect here: it is for a decoder with a gate")

    def _layers(self, encoder: PreTrainedModel) -> list[tuple[str, nn.Module]]:
        """Counted from the top, so that both channels leave through the same last layer."""
        layers = self.family.layers(encoder)
        return [(str(layers.index(layer)), layer) for layer in layers[1 - len(layers) % 2 :: 2]]

    def copy_attention(self, encoder: PreTrainedModel) -> None:
        shared = {id(encoder.config): encoder.config}
        if path := self.family.position_bias:  # the text channel's own serves both
            shared[id(self._position_bias(encoder, path))] = None
        for name, layer in dict(self._layers(encoder)).items():
            parts = {_key(path): layer.get_submodule(path) for path in self.family.attention}
            self.attention[name] = nn.ModuleDict(deepcopy(parts, shared))

    def _position_bias(self, encoder: PreTrainedModel, path: str) -> nn.Module:
        return self.family.layers(encoder)[0].get_submodule(f"{path}.relative_attention_bias")

    def twin(self, encoder: PreTrainedModel) -> PreTrainedModel:
        """Made for each pass, which costs little and leaves every weight with one owner."""
        layers = self._layers(encoder)
        own = [
            _swapped(
                layer, {p: getattr(self.attention[name], _key(p)) for p in self.family.attention}
            )
            for name, layer in dict(layers).items()
        ]
        if path := self.family.position_bias:
            bias = self._position_bias(encoder, path)
            own[0] = _swapped(own[0], {f"{path}.relative_attention_bias": bias})
            own[0].get_submodule(path).has_relative_attention_bias = True
        twin = _swapped(encoder, {self.family.stack: nn.ModuleList(own)})
        if self.family.repeats:
            twin.encoder.config = copy(encoder.config)
            twin.encoder.config.num_hidden_layers = len(layers)
        return twin

    def forward(
        self,
        encoder: PreTrainedModel,
        forward: Callable[..., ModelOutput],
        ids: Tensor,
        attention_mask: Tensor,
        guidance: Guidance | None = None,
        segments: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """States for both channels, each in its id's place, and which of them are phonetic.

        `forward` is that of the encoder's stock class.
        """
        lookup = encoder.get_input_embeddings()
        is_phonetic = attention_mask & (ids >= lookup.num_embeddings)
        is_text = attention_mask & ~is_phonetic
        if not is_phonetic.any(1).all():
            raise ComixError(NEEDS_SOUNDS)
        text_ids, has_text = _gather(ids, is_text)
        phonetic_ids, has_phonetic = _gather(ids - lookup.num_embeddings, is_phonetic)

        segments = None if segments is None else _gather(segments, is_text)[0]
        channels = (text_ids, has_text), (phonetic_ids, has_phonetic)
        text, code = self._apart(
            encoder, self.twin(encoder), forward, *channels, guidance, segments
        )

        states = text.new_zeros(*ids.shape, text.size(-1))
        states[is_text], states[is_phonetic] = text[has_text], code[has_phonetic]
        return states, is_phonetic

    def one_text(
        self,
        encoder: PreTrainedModel,
        twin: PreTrainedModel,
        forward: Callable[..., ModelOutput],
        text_ids: Tensor,
        phonetic_ids: Tensor,
        segments: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The same as a tracer needs it: the channels apart and unpadded, and the twin made."""
        text, code = ((ids, ids >= 0) for ids in (text_ids, phonetic_ids))
        states = self._apart(encoder, twin, forward, text, code, None, segments)
        return torch.cat(states, 1), torch.cat([~text[1], code[1]], 1)

    def _apart(
        self,
        encoder: PreTrainedModel,
        twin: PreTrainedModel,
        forward: Callable[..., ModelOutput],
        text: tuple[Tensor, Tensor],
        code: tuple[Tensor, Tensor],
        guidance: Guidance | None,
        segments: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        """Each channel's states, from its ids and their mask."""
        lookup, words = encoder.get_input_embeddings(), embedded(encoder, text[0])
        scale = getattr(lookup, "embed_scale", getattr(encoder, "embed_scale", 1))
        sounds = self.embeddings(code[0]) * scale
        return (
            stock_forward(partial(forward, encoder), words, text[1], guidance, segments),
            stock_forward(partial(forward, twin), sounds, code[1]),
        )


class PhoneticEncoder:
    """A mixin for an encoder-decoder's stock encoder."""

    family: Family
    stock: type[PreTrainedModel]

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        self.phonetic = PhoneticChannel(
            self.family, self, config.phonetic_pieces, config.d_model, config.phonetic_gate
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        guidance: Guidance | None = None,
        **_: object,
    ) -> Memory:
        attention_mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        states, is_phonetic = self.phonetic(
            self, self.stock.forward, input_ids, attention_mask.bool(), guidance
        )
        bias = self.phonetic.gate_bias()
        return Memory(
            last_hidden_state=states, key_bias=None if bias is None else is_phonetic * bias
        )


class PhoneticModel:
    """A mixin for a stock encoder-decoder."""

    encoder_class: type[PreTrainedModel]
    base_model: PreTrainedModel
    post_init: Callable[[], None]

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        self.base_model.encoder = self.encoder_class(self.base_model.encoder.config)
        if config.phonetic_gate:
            self.base_model.register_forward_pre_hook(_apply_gate, with_kwargs=True)
        self.post_init()


def _key(path: str) -> str:
    return path.replace(".", "_")


def _swapped(module: nn.Module, parts: Mapping[str, nn.Module]) -> Any:
    """A module that shares all of this one's parts but those at these paths."""
    twin = copy(module)
    twin._modules = dict(module._modules)
    for path, part in parts.items():
        name, _, rest = path.partition(".")
        setattr(twin, name, _swapped(getattr(twin, name), {rest: part}) if rest else part)
    return twin


def _gather(ids: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """Move each row's chosen ids to its front. Returns them, and where they are not padding."""
    counts = chosen.sum(1, keepdim=True)
    attention_mask = torch.arange(int(counts.max()), device=ids.device) < counts
    return torch.zeros_like(attention_mask, dtype=ids.dtype).masked_scatter(
        attention_mask, ids[chosen]
    ), attention_mask


def _apply_gate(
    model: PreTrainedModel, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[object, ...], dict[str, Any]]:
    """Fold the gate into the mask that the decoder uses for cross-attention."""
    kwargs = dict(zip(signature(model.forward).parameters, args, strict=False)) | kwargs
    attention_mask = kwargs.get("attention_mask")
    memory = kwargs.get("encoder_outputs") or model.encoder(kwargs["input_ids"], attention_mask)
    mask = memory.key_bias[:, None, None]
    if attention_mask is not None:
        mask = mask + (
            attention_mask
            if attention_mask.ndim == 4
            else additive(attention_mask.bool(), mask.dtype)
        )
    return (), kwargs | {"encoder_outputs": memory, "attention_mask": mask}


class FusedChannel(PhoneticChannel):
    """`bias` is for phonetic MLM, whose output layer is tied to the channel's embeddings."""

    def __init__(self, family: EncoderFamily, base: PreTrainedModel) -> None:
        config = base.config
        width = getattr(config, "embedding_size", config.hidden_size)
        super().__init__(family, base, config.phonetic_pieces, width, gated=False)
        self.fusion = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.bias = nn.Parameter(torch.zeros(config.phonetic_pieces))

    def fuse(self, states: Tensor, is_phonetic: Tensor, word_ids: Tensor) -> Tensor:
        is_first = torch.arange(word_ids.size(1), device=word_ids.device)[:, None] == 0
        reads = (word_ids[:, :, None] == word_ids[:, None]) | is_first
        weights = (reads & is_phonetic[:, None] & ~is_phonetic[:, :, None]).to(states.dtype)
        return states + self.fusion(weights / weights.sum(-1, keepdim=True).clamp(min=1) @ states)


def encode(
    family: EncoderFamily,
    base: PreTrainedModel,
    ids: Tensor,
    attention_mask: Tensor,
    guidance: Guidance | None = None,
    token_type_ids: Tensor | None = None,
    word_ids: Tensor | None = None,
    wanted: Tensor | slice | None = None,
) -> Tensor:
    """[batch, length, width], a state for each of `ids`, in whichever channel it is.

    With the mask `wanted`, only those states need be right; `slice(1)` wants the first of each.
    """
    channel = getattr(base, "phonetic", None)
    if channel is None:
        embeddings = base.get_input_embeddings()(ids)
        with _finishing_only(wanted, family, base):
            return stock_forward(base, embeddings, attention_mask, guidance, token_type_ids)
    if word_ids is None:
        raise ComixError(NEEDS_SOUNDS)
    states, is_phonetic = channel(
        base, type(base).forward, ids, attention_mask, guidance, token_type_ids
    )
    return channel.fuse(states, is_phonetic, word_ids)


@contextmanager
def _finishing_only(
    wanted: Tensor | slice | None, family: EncoderFamily, base: PreTrainedModel
) -> Iterator[None]:
    """The states that nothing will read skip the last layer's feed-forward block."""
    # Gradient checkpointing would compute the block again without these hooks.
    if wanted is None or family.repeats or base.is_activation_checkpointing:
        yield
        return

    def gather(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        return inputs[0][:, wanted] if isinstance(wanted, slice) else inputs[0][wanted]

    def scatter(_: nn.Module, __: object, rows: Tensor) -> Tensor:
        if isinstance(wanted, slice):
            return rows  # which is added to every state
        return rows.new_zeros(*wanted.shape, rows.size(-1)).index_put((wanted,), rows)

    first, second = map(family.layers(base)[-1].get_submodule, family.feed_forward)
    with first.register_forward_pre_hook(gather), second.register_forward_hook(scatter):
        yield
