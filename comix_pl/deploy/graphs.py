"""Trace a model into the ONNX graphs that `prediction.runtimes.onnx` runs.

An encoder with its head is one graph, `_Scoring`. A model that writes text has `_Decoding`, which
takes one step, and if it has an encoder, `_Encoding`. No graph reads padding. Most encoders
take a batch of sources that have one length, and the other graphs take a single source.

A cache of keys and values goes in and out as one tensor, [rows, layers, 2, heads, length, width].
"""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import TorchFunctionMode
from transformers import DynamicCache, EncoderDecoderCache

from comix_pl.models.encoder import Encoder
from comix_pl.models.model import Model, quietly
from comix_pl.models.phonetic_channel import Memory
from comix_pl.prediction.runtimes.onnx import DECODER, ENCODER, MODEL, graph_inputs

Tensors = dict[str, Tensor]

_OPSET = 23  # the first with fused attention
_MOST_BYTES_IN_ONE_FILE = 2**31 - 2**27  # of weights, which is what protobuf can hold
_TRACED_TEXT = "Is one text enough to trace it by?"
_MEMORY = ("states", "gate", "cross")  # the outputs of `_Encoding`, which `_Decoding` reads
# For each input of `_Decoding`, the axes whose size varies: the rows and the lengths.
_DECODING_AXES = {"target_ids": [0, 1], "past": [0, 4], "states": [1], "gate": [1], "cross": [4]}


@torch.no_grad()
def write_graphs(model: Model, folder: Path) -> None:
    """Trace the model into `folder`, in float32.

    This changes a model that writes text: its output layer is untied from its embeddings, so that
    each can be quantized in its own way.
    """
    tokenizer = model.tokenizer
    arrays = graph_inputs(tokenizer, tokenizer.words(_TRACED_TEXT.split()))
    source = {name: torch.from_numpy(array) for name, array in arrays.items()}
    source_axes = {name: [1] for name in source}
    if isinstance(model, Encoder):
        if model.family and not model.phonetic:
            source = {name: row.repeat(2, 1) for name, row in source.items()}
            source_axes = {name: [0, 1] for name in source}
        # In a known family, a mask only hides padding, and there is none.
        _trace(
            _Scoring(model),
            source,
            varying_axes=source_axes,
            outputs=["logits"],
            file=folder / MODEL,
            drops_masks=bool(model.family),
        )
        return

    net = model.net
    output_layer = net.get_output_embeddings()
    output_layer.weight = nn.Parameter(output_layer.weight.clone())
    ids = source["input_ids"]
    memory: Tensors = {}
    if net.config.is_encoder_decoder:
        _trace(
            _Encoding(model),
            source,
            varying_axes=source_axes,
            outputs=list(_MEMORY),
            file=folder / ENCODER,
        )
        memory = dict(zip(_MEMORY, _Encoding(model)(source), strict=True))
        past = memory["cross"]
    else:
        past = _stack_cache(net(input_ids=ids, use_cache=True).cache)
    # The step to trace has 2 rows, 3 new pieces and 5 earlier ones. These sizes differ from 1 and
    # from each other, so that tracing takes none for fixed.
    step = {"target_ids": ids[:, :3].repeat(2, 1), "past": torch.cat([past[..., :5, :]] * 2)}
    _trace(
        _Decoding(model),
        step | memory,
        varying_axes=_DECODING_AXES,
        outputs=["log_probabilities", "present"],
        file=folder / DECODER,
    )


class _Scoring(nn.Module):
    """An encoder with its main head: from sources' ids, each [rows, length], to the logits."""

    def __init__(self, model: Encoder) -> None:
        super().__init__()
        assert model.main
        self.model = model
        self.head = model.heads[model.main]
        self.twin = model.phonetic.twin(model.base) if model.phonetic else None

    def forward(self, inputs: Tensors) -> list[Tensor]:
        model = self.model
        ids = inputs["input_ids"]
        segments = inputs.get("token_type_ids")
        if channel := model.phonetic:
            forward = type(model.base).forward
            states, is_phonetic = channel.one_text(
                model.base, self.twin, forward, ids, inputs["phonetic_ids"], segments
            )
            return [self.head(channel.fuse(states, is_phonetic, inputs["word_ids"]))]
        extras: dict[str, Any] = {} if segments is None else {"token_type_ids": segments}
        if self.head.head_config.kind == "SequenceClassification":
            extras["wanted"] = slice(1)  # a classifier reads only the first token's state
        return [self.head(model.encode(ids, torch.ones_like(ids, dtype=torch.bool), **extras))]


class _Encoding(nn.Module):
    """The encoder of a model that writes text.

    It returns the source's states, [1, length, width]; the phonetic gate's bias at each of their
    places, [1, length]; and the decoder's keys and values of them, as a stacked cache.
    """

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.twin = model.phonetic.twin(model.net.get_encoder()) if model.phonetic else None

    def forward(self, inputs: Tensors) -> list[Tensor]:
        net = self.model.net
        ids = inputs["input_ids"]
        encoder = net.get_encoder()
        if channel := self.model.phonetic:
            states, is_phonetic = channel.one_text(
                encoder, self.twin, encoder.stock.forward, ids, inputs["phonetic_ids"]
            )
            bias = channel.gate_bias()
            gate = is_phonetic * (0.0 if bias is None else bias)
        else:
            states = encoder(input_ids=ids).last_hidden_state
            gate = torch.zeros_like(states[..., 0])
        # One step of the decoder gives the keys and values. All else that it computes is dropped
        # from the graph, since no output needs it.
        memory = Memory(last_hidden_state=states, key_bias=gate)
        step = net(encoder_outputs=memory, decoder_input_ids=ids[:, :1], use_cache=True)
        return [states, gate, _stack_cache(step.cache.cross_attention_cache)]


class _Decoding(nn.Module):
    """One step of writing.

    It reads `target_ids`, [rows, new pieces]; `past`, the stacked cache of the earlier pieces; and
    the outputs of `_Encoding`, if the model has an encoder. It returns the log-probabilities of
    the next piece, [rows, vocabulary], and the cache with the new pieces in it.
    """

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.net = model.net

    def forward(self, inputs: Tensors) -> list[Tensor]:
        ids = inputs["target_ids"]
        past = _unstack_cache(inputs["past"])
        if "cross" in inputs:
            # Every row continues the same source.
            states, gate, cross = (
                inputs[name].expand(ids.size(0), *inputs[name].shape[1:]) for name in _MEMORY
            )
            step = self.net(
                encoder_outputs=Memory(last_hidden_state=states, key_bias=gate),
                decoder_input_ids=ids,
                cache=EncoderDecoderCache(past, _unstack_cache(cross)),
                use_cache=True,
            )
        else:
            step = self.net(input_ids=ids, cache=past, use_cache=True, logits_to_keep=1)
        return [step.logits[:, -1].log_softmax(-1), _stack_cache(past)]


def _stack_cache(cache: DynamicCache) -> Tensor:
    """Put all layers' keys and values in one tensor, [rows, layers, 2, heads, length, width]."""
    tensors = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
    return torch.stack(tensors, 1).unflatten(1, (-1, 2))


def _unstack_cache(stacked: Tensor) -> DynamicCache:
    return DynamicCache([(layer[:, 0], layer[:, 1]) for layer in stacked.unbind(1)])


def _trace(
    module: nn.Module,
    inputs: Tensors,
    varying_axes: Mapping[str, Sequence[int]],
    outputs: Sequence[str],
    file: Path,
    drops_masks: bool = False,
) -> None:
    """Run a module on sample inputs, and save what it did as an ONNX graph.

    Args:
        module: One whose `forward` takes all its inputs in one dict.
        inputs: The sample inputs, under the names that the graph is to have for them.
        varying_axes: For each input, the axes that may have another size when the graph is run.
        outputs: The names that the graph is to have for its outputs.
        file: Where to save it. Weights that are too large for it go into a file beside it.
        drops_masks: Whether attention is traced without its masks.
    """
    shapes = {name: dict.fromkeys(varying_axes[name], Dim.DYNAMIC) for name in inputs}
    with _silently(), _FullMasks(drops_masks):
        program = torch.onnx.export(
            module.eval(),
            kwargs={"inputs": inputs},
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes={"inputs": shapes},
            opset_version=_OPSET,
            verbose=False,
        )
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # which hold a stack trace, with this machine's paths
    size = sum(weight.nbytes for weight in module.parameters())
    program.save(file, external_data=size > _MOST_BYTES_IN_ONE_FILE)


class _FullMasks(TorchFunctionMode):
    """Gives each attention mask a row for every query, as ONNX Runtime's attention wants.

    With `drops_masks`, attention gets no mask at all.
    """

    def __init__(self, drops_masks: bool) -> None:
        self.drops_masks = drops_masks

    def __torch_function__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if function is scaled_dot_product_attention and kwargs.get("attn_mask") is not None:
            queries = args[0]  # [batch, heads, length, width]
            full_mask = kwargs["attn_mask"].expand(-1, -1, queries.size(2), -1)
            kwargs["attn_mask"] = None if self.drops_masks else full_mask
        return function(*args, **kwargs)


@contextmanager
def _silently() -> Iterator[None]:
    """Hide the warnings of the tracer, which are for us and not for users."""
    logging.disable(logging.WARNING)
    try:
        with quietly(), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
