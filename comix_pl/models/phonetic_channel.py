"""The layers of the phonetic channel (CoMix, section 3.3). `method/phonetic.py` has the method.

The channel is a twin of the stock encoder: it keeps alternate layers, has a self-attention of its
own in each, and shares every other weight (`PhoneticChannel`).

A row of input ids is the text's pieces followed by the phonetic pieces, which are numbered from
the end of the text vocabulary. The encoder parts them, encodes each channel and joins them again.
So its output is as long as its input, and what reads that output need not change:

- In an encoder-decoder, the stock decoder attends to both channels, and `generate` works as ever
  (`PhoneticEncoder`, `PhoneticModel`).
- With no decoder, each word's phonetic states are averaged and added to its text states through
  one matrix, and the first token gets the average over the sentence. So the stock heads read both
  channels (`FusedChannel`, `encode`).
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from comix_pl.errors import ComixError
from comix_pl.models.family import EncoderFamily, Family
from comix_pl.models.guidance import Guidance, additive_mask, stock_forward, word_embeddings

log = logging.getLogger(__name__)

# The gate is a bias on the decoder's attention scores for phonetic keys. Closed, it hides them.
# The scale lets it move faster than a weight does at the same learning rate.
GATE_CLOSED = -10.0
GATE_SCALE = 200.0

NEEDS_SOUNDS = (
    "this model reads phonetic pieces after the text's: "
    "get its input from comix_pl.load(folder).encode(texts)"
)


class _Pieces(NamedTuple):
    """One channel's input. Both tensors are [batch, the channel's length]."""

    ids: Tensor
    attention_mask: Tensor


class PhoneticChannel(nn.Module):
    """All that the channel adds: embeddings, and a self-attention in alternate layers.

    Args:
        family: Where the encoder keeps its parts.
        encoder: The stock encoder, whose self-attention is copied.
        pieces: How many phonetic pieces there are.
        width: The width of their embeddings.
        gated: Whether a decoder's attention to the channel has a learned bias.
    """

    def __init__(
        self, family: Family, encoder: PreTrainedModel, pieces: int, width: int, gated: bool
    ) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(pieces, width)
        self.gate = nn.Parameter(torch.zeros(1)) if gated else None
        self.family = family
        self.attention = nn.ModuleDict()  # by the number of the layer
        self.copy_attention(encoder)

    def forward(
        self,
        encoder: PreTrainedModel,
        forward: Callable[..., ModelOutput],
        ids: Tensor,
        attention_mask: Tensor,
        guidance: Guidance | None = None,
        segments: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Encode both channels.

        Args:
            encoder: The text channel's encoder.
            forward: The forward pass of the encoder's stock class.
            ids: [batch, length], the text's pieces and then the phonetic ones.
            attention_mask: [batch, length], true where there is no padding.
            guidance: DKGA's, for the text channel.
            segments: [batch, length], the `token_type_ids`, which only the text channel reads.

        Returns:
            [batch, length, width], each id's state; and [batch, length], which ids are phonetic.
        """
        text_size = encoder.get_input_embeddings().num_embeddings
        is_phonetic = attention_mask & (ids >= text_size)
        is_text = attention_mask & ~is_phonetic
        if not is_phonetic.any(1).all():
            raise ComixError(NEEDS_SOUNDS)
        text = _gather(ids, is_text)
        codes = _gather(ids - text_size, is_phonetic)
        if segments is not None:
            segments = _gather(segments, is_text).ids

        text_states, code_states = self._encode_each(
            encoder, self.twin(encoder), forward, text, codes, guidance=guidance, segments=segments
        )
        states = text_states.new_zeros(*ids.shape, text_states.size(-1))
        states[is_text] = text_states[text.attention_mask]
        states[is_phonetic] = code_states[codes.attention_mask]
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
        """Do as `forward` does for a single text, in a way that can be traced for an export.

        The twin comes ready-made. The channels' ids come apart and unpadded, each [1, its length]
        and numbered from 0.
        """
        text = _Pieces(text_ids, attention_mask=text_ids >= 0)  # which is true throughout
        codes = _Pieces(phonetic_ids, attention_mask=phonetic_ids >= 0)
        by_channel = self._encode_each(encoder, twin, forward, text, codes, segments=segments)
        states = torch.cat(by_channel, 1)
        is_phonetic = torch.cat([~text.attention_mask, codes.attention_mask], 1)
        return states, is_phonetic

    def _encode_each(
        self,
        encoder: PreTrainedModel,
        twin: PreTrainedModel,
        forward: Callable[..., ModelOutput],
        text: _Pieces,
        codes: _Pieces,
        guidance: Guidance | None = None,
        segments: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return the text's states and the codes', each [batch, the channel's length, width]."""
        lookup = encoder.get_input_embeddings()
        scale = getattr(lookup, "embed_scale", getattr(encoder, "embed_scale", 1))
        text_embeddings = word_embeddings(encoder, text.ids)
        code_embeddings = self.embeddings(codes.ids) * scale
        text_states = stock_forward(
            partial(forward, encoder), text_embeddings, text.attention_mask, guidance, segments
        )
        code_states = stock_forward(partial(forward, twin), code_embeddings, codes.attention_mask)
        return text_states, code_states

    def twin(self, encoder: PreTrainedModel) -> PreTrainedModel:
        """Make a view of `encoder` that has only the channel's layers, with its self-attention.

        It is made for each pass, which costs little and leaves every weight with one owner.
        """
        layers = self._alternate_layers(encoder)
        twin_layers = []
        for name, layer in dict(layers).items():
            attention = self.attention[name]
            parts = {path: getattr(attention, _key(path)) for path in self.family.attention}
            twin_layers.append(_with_parts(layer, parts))
        if bias_path := self.family.position_bias:  # which a stack keeps in its first layer
            bias = self._position_bias(encoder, bias_path)
            first_layer = _with_parts(
                twin_layers[0], {f"{bias_path}.relative_attention_bias": bias}
            )
            first_layer.get_submodule(bias_path).has_relative_attention_bias = True
            twin_layers[0] = first_layer
        twin = _with_parts(encoder, {self.family.stack: nn.ModuleList(twin_layers)})
        if self.family.repeats:
            twin.encoder.config = copy(encoder.config)
            twin.encoder.config.num_hidden_layers = len(layers)
        return twin

    def copy_attention(self, encoder: PreTrainedModel) -> None:
        """Set the channel's self-attention, in each of its layers, to a copy of the text's."""
        not_copied = {id(encoder.config): encoder.config}
        if bias_path := self.family.position_bias:  # the text channel's serves both
            not_copied[id(self._position_bias(encoder, bias_path))] = None
        for name, layer in dict(self._alternate_layers(encoder)).items():
            parts = {_key(path): layer.get_submodule(path) for path in self.family.attention}
            self.attention[name] = nn.ModuleDict(deepcopy(parts, memo=not_copied))

    def _alternate_layers(self, encoder: PreTrainedModel) -> list[tuple[str, nn.Module]]:
        """Every second layer, with its name in `attention`. A layer that repeats has one name.

        They are counted from the top, so that both channels leave through the same last layer.
        """
        layers = self.family.layers(encoder)
        first = 0 if len(layers) % 2 else 1
        return [(str(layers.index(layer)), layer) for layer in layers[first::2]]

    def _position_bias(self, encoder: PreTrainedModel, path: str) -> nn.Module:
        return self.family.layers(encoder)[0].get_submodule(f"{path}.relative_attention_bias")

    def gate_bias(self) -> Tensor | None:
        """[1], what the gate adds to a decoder's scores for phonetic keys; None with no gate."""
        return None if self.gate is None else GATE_CLOSED + GATE_SCALE * self.gate

    def set_gate_bias(self, bias: float) -> None:
        if self.gate is not None:
            nn.init.constant_(self.gate, (bias - GATE_CLOSED) / GATE_SCALE)
        elif bias != GATE_CLOSED:
            log.warning("--model.gate_bias has no effect here: it is for a decoder with a gate")


def _key(path: str) -> str:
    """A module's path as a key of an `nn.ModuleDict`, which may have no dots."""
    return path.replace(".", "_")


def _with_parts(module: nn.Module, parts: Mapping[str, nn.Module]) -> Any:
    """Make a shallow copy of `module` that has `parts` at their paths, and shares all the rest."""
    twin = copy(module)
    twin._modules = dict(module._modules)
    for path, part in parts.items():
        name, _, rest = path.partition(".")
        child = _with_parts(getattr(twin, name), {rest: part}) if rest else part
        setattr(twin, name, child)
    return twin


def _gather(ids: Tensor, is_chosen: Tensor) -> _Pieces:
    """Move each row's chosen ids to its front, and pad it with 0. Both are [batch, length]."""
    counts = is_chosen.sum(1, keepdim=True)
    attention_mask = torch.arange(int(counts.max()), device=ids.device) < counts
    zeros = torch.zeros_like(attention_mask, dtype=ids.dtype)
    return _Pieces(zeros.masked_scatter(attention_mask, ids[is_chosen]), attention_mask)


@dataclass
class Memory(BaseModelOutput):
    """Encoder output. `key_bias`, [batch, length], is the gate at each position, if any."""

    key_bias: Tensor | None = None


class PhoneticEncoder:
    """A mixin that gives an encoder-decoder's stock encoder a phonetic channel.

    Attributes:
        stock: The stock encoder's class, whose forward pass each channel runs.
    """

    family: Family
    stock: type[PreTrainedModel]

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        self.phonetic = PhoneticChannel(
            self.family,
            encoder=self,
            pieces=config.phonetic_pieces,
            width=config.d_model,
            gated=config.phonetic_gate,
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        guidance: Guidance | None = None,
        **_: object,
    ) -> Memory:
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        states, is_phonetic = self.phonetic(
            self, self.stock.forward, input_ids, attention_mask.bool(), guidance
        )
        gate_bias = self.phonetic.gate_bias()
        key_bias = None if gate_bias is None else is_phonetic * gate_bias
        return Memory(last_hidden_state=states, key_bias=key_bias)


class PhoneticModel:
    """A mixin that gives a stock encoder-decoder a `PhoneticEncoder`, and applies its gate."""

    encoder_class: type[PreTrainedModel]
    base_model: PreTrainedModel
    post_init: Callable[[], None]

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        self.base_model.encoder = self.encoder_class(self.base_model.encoder.config)
        if config.phonetic_gate:
            self.base_model.register_forward_pre_hook(_apply_gate, with_kwargs=True)
        self.post_init()


def _apply_gate(
    model: PreTrainedModel, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[object, ...], dict[str, Any]]:
    """Before a forward pass, fold the gate into the mask that the decoder has for the memory."""
    args_by_name = dict(zip(signature(model.forward).parameters, args, strict=False))
    kwargs = args_by_name | kwargs
    attention_mask = kwargs.get("attention_mask")
    memory = kwargs.get("encoder_outputs") or model.encoder(kwargs["input_ids"], attention_mask)
    mask = memory.key_bias[:, None, None]  # [batch, 1, 1, length]
    if attention_mask is not None:
        is_additive = attention_mask.ndim == 4
        if not is_additive:
            attention_mask = additive_mask(attention_mask.bool(), mask.dtype)
        mask = mask + attention_mask
    return (), kwargs | {"encoder_outputs": memory, "attention_mask": mask}


class FusedChannel(PhoneticChannel):
    """The channel of an encoder that has no decoder to attend to it.

    Attributes:
        fusion: The matrix through which phonetic states are added to text states.
        bias: [phonetic pieces], for phonetic MLM, whose output layer is tied to `embeddings`.
    """

    def __init__(self, family: EncoderFamily, base: PreTrainedModel) -> None:
        config = base.config
        width = getattr(config, "embedding_size", config.hidden_size)
        super().__init__(family, base, config.phonetic_pieces, width, gated=False)
        self.fusion = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.bias = nn.Parameter(torch.zeros(config.phonetic_pieces))

    def fuse(self, states: Tensor, is_phonetic: Tensor, word_ids: Tensor) -> Tensor:
        """Add to each text state the mean of its word's phonetic states; to the first, of all.

        Args:
            states: [batch, length, width], of both channels. The result has the same shape.
            is_phonetic: [batch, length], which of them are the phonetic channel's.
            word_ids: [batch, length], the number of each piece's word.
        """
        is_first = torch.arange(word_ids.size(1), device=word_ids.device)[:, None] == 0
        same_word = word_ids[:, :, None] == word_ids[:, None]  # [batch, length, length]
        reads = (same_word | is_first) & is_phonetic[:, None] & ~is_phonetic[:, :, None]
        weights = reads.to(states.dtype)
        weights = weights / weights.sum(-1, keepdim=True).clamp(min=1)
        return states + self.fusion(weights @ states)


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
    """Run an encoder that has no decoder, with its `FusedChannel` if it has one.

    Args:
        family: Where the encoder keeps its parts.
        base: The encoder, without any head.
        ids: [batch, length], the text's pieces and then any phonetic ones.
        attention_mask: [batch, length], true where there is no padding.
        guidance: DKGA's, for the text channel.
        token_type_ids: [batch, length], for an encoder that reads them.
        word_ids: [batch, length], the number of each piece's word. A phonetic channel needs it.
        wanted: [batch, length], flags for the only states that need be right. `slice(1)` wants
            the first of each row, and None wants all.

    Returns:
        [batch, length, width], a state for each of `ids`, in whichever channel it is.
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
    """A context in which only the `wanted` states pass the last layer's feed-forward block."""
    # Gradient checkpointing would compute the block again without these hooks.
    if wanted is None or family.repeats or base.is_activation_checkpointing:
        yield
        return

    def gather(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        states = inputs[0]
        return states[:, wanted] if isinstance(wanted, slice) else states[wanted]

    def scatter(_: nn.Module, __: object, rows: Tensor) -> Tensor:
        if isinstance(wanted, slice):
            return rows  # which is added to every state
        return rows.new_zeros(*wanted.shape, rows.size(-1)).index_put((wanted,), rows)

    last_layer = family.layers(base)[-1]
    widening, narrowing = map(last_layer.get_submodule, family.feed_forward)
    with widening.register_forward_pre_hook(gather), narrowing.register_forward_hook(scatter):
        yield
