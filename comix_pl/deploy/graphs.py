"""Trace a model into the ONNX graphs that `prediction.runtimes.onnx` runs, and quantize those."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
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
_ONE_FILE = 2**31 - 2**27  # bytes of weights that protobuf can hold
_TRACED = "Is one text enough to trace it by?"


class _FullMasks(TorchFunctionMode):
    """ONNX Runtime's attention wants a mask's row for each query. With `drops`, it gets no mask."""

    def __init__(self, drops: bool) -> None:
        self.drops = drops

    def __torch_function__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if function is scaled_dot_product_attention and kwargs.get("attn_mask") is not None:
            full = kwargs["attn_mask"].expand(-1, -1, args[0].size(2), -1)
            kwargs["attn_mask"] = None if self.drops else full
        return function(*args, **kwargs)


class _Scoring(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.head = model, model.heads[model.main]
        self.twin = model.phonetic and model.phonetic.twin(model.base)

    def forward(self, inputs: Tensors) -> list[Tensor]:
        model, ids = self.model, inputs["input_ids"]
        segments = inputs.get("token_type_ids")
        if channel := model.phonetic:
            parts = type(model.base).forward, ids, inputs["phonetic_ids"], segments
            states, is_phonetic = channel.one_text(model.base, self.twin, *parts)
            return [self.head(channel.fuse(states, is_phonetic, inputs["word_ids"]))]
        extras: dict[str, object] = {} if segments is None else {"token_type_ids": segments}
        if self.head.head_config.kind == "SequenceClassification":
            extras["wanted"] = slice(1)
        return [self.head(model.encode(ids, torch.ones_like(ids, dtype=torch.bool), **extras))]


class _Encoding(nn.Module):
    """Gives the memory, the gate at each of its places, and the decoder's keys and values of it."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.twin = model.phonetic and model.phonetic.twin(model.net.get_encoder())

    def forward(self, inputs: Tensors) -> list[Tensor]:
        net, ids = self.model.net, inputs["input_ids"]
        encoder = net.get_encoder()
        if channel := self.model.phonetic:
            parts = ids, inputs["phonetic_ids"]
            states, is_phonetic = channel.one_text(
                encoder, self.twin, encoder.stock.forward, *parts
            )
            gate = is_phonetic * (0.0 if (bias := channel.gate_bias()) is None else bias)
        else:
            states = encoder(input_ids=ids).last_hidden_state
            gate = torch.zeros_like(states[..., 0])
        # All else that this step computes is dropped from the graph, since no output needs it.
        memory = Memory(last_hidden_state=states, key_bias=gate)
        step = net(encoder_outputs=memory, decoder_input_ids=ids[:, :1], use_cache=True)
        return [states, gate, _stacked(step.cache.cross_attention_cache)]


class _Decoding(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.net = model.net

    def forward(self, inputs: Tensors) -> list[Tensor]:
        ids, past = inputs["target_ids"], _cache(inputs["past"])
        if "cross" in inputs:
            states, gate, cross = (
                inputs[name].expand(ids.size(0), *inputs[name].shape[1:])
                for name in ("states", "gate", "cross")
            )
            step = self.net(
                encoder_outputs=Memory(last_hidden_state=states, key_bias=gate),
                decoder_input_ids=ids,
                cache=EncoderDecoderCache(past, _cache(cross)),
                use_cache=True,
            )
        else:
            step = self.net(input_ids=ids, cache=past, use_cache=True, logits_to_keep=1)
        return [step.logits[:, -1].log_softmax(-1), _stacked(past)]


def _stacked(cache: DynamicCache) -> Tensor:
    """[rows, layers, 2, heads, length, width]"""
    tensors = [own for layer in cache.layers for own in (layer.keys, layer.values)]
    return torch.stack(tensors, 1).unflatten(1, (-1, 2))


def _cache(stacked: Tensor) -> DynamicCache:
    return DynamicCache([(layer[:, 0], layer[:, 1]) for layer in stacked.unbind(1)])


@torch.no_grad()
def write_graphs(model: Model, folder: Path) -> None:
    """In float32. The model's output layer is untied from its embeddings, to be quantized apart."""
    tokenizer, net = model.tokenizer, model.net
    arrays = graph_inputs(tokenizer, tokenizer.words(_TRACED.split()))
    source = {name: torch.from_numpy(own) for name, own in arrays.items()}
    lengths = {name: [1] for name in source}
    if isinstance(model, Encoder):
        # In a known family, a mask only hides padding, and one text has none.
        _trace(_Scoring(model), source, lengths, ["logits"], folder / MODEL, bool(model.family))
        return
    layer = net.get_output_embeddings()
    layer.weight = nn.Parameter(layer.weight.clone())
    ids, memory = source["input_ids"], {}
    axes = {"target_ids": [0, 1], "past": [0, 4], "states": [1], "gate": [1], "cross": [4]}
    if net.config.is_encoder_decoder:
        names = ["states", "gate", "cross"]
        _trace(_Encoding(model), source, lengths, names, folder / ENCODER)
        memory = dict(zip(names, _Encoding(model)(source), strict=True))
        past = memory["cross"]
    else:
        past = _stacked(net(input_ids=ids, use_cache=True).cache)
    # Sizes that differ from one and from each other, so that tracing takes none for fixed.
    step = {"target_ids": ids[:, :3].repeat(2, 1), "past": torch.cat([past[..., :5, :]] * 2)}
    _trace(
        _Decoding(model), step | memory, axes, ["log_probabilities", "present"], folder / DECODER
    )


def _trace(
    module: nn.Module,
    inputs: Tensors,
    axes: Mapping[str, Sequence[int]],
    outputs: Sequence[str],
    file: Path,
    drops_masks: bool = False,
) -> None:
    shapes = {name: dict.fromkeys(axes[name], Dim.DYNAMIC) for name in inputs}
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
    for node in program.model.graph:  # its stack trace, with this machine's paths
        node.metadata_props.clear()
    size = sum(weight.nbytes for weight in module.parameters())
    program.save(file, external_data=size > _ONE_FILE)


def quantize(source: Path, target: Path) -> None:
    """Weights get 7 bits and a scale for each column: with 8, AVX2's sums overflow."""
    model = onnx.load(source)
    _quantize_lookups(model.graph)
    del model.graph.value_info[:]  # which goes stale when the quantizer transposes weights
    with _silently():
        quantize_dynamic(
            model,
            target,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            use_external_data_format=source.with_suffix(".onnx.data").exists(),
        )


def _quantize_lookups(graph: onnx.GraphProto) -> None:
    """A scale for each row of an embedding. ONNX Runtime's quantizer has one for the table."""
    tables = {own.name: own for own in graph.initializer if own.data_type == onnx.TensorProto.FLOAT}
    readers = [(name, node) for node in graph.node for name in node.input if name in tables]
    unfit = {name for name, node in readers if node.op_type != "Gather"}
    tables = {name: own for name, own in tables.items() if len(own.dims) == 2 and name not in unfit}
    for name, table in tables.items():
        rows = numpy_helper.to_array(table)
        scales = abs(rows).max(1, keepdims=True).clip(min=1e-12) / 127
        table.CopyFrom(numpy_helper.from_array((rows / scales).round().astype(numpy.int8), name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
    nodes = []
    for node in graph.node:
        if node.op_type != "Gather" or node.input[0] not in tables:
            nodes.append(node)
            continue
        (name, ids), [out] = node.input, node.output
        nodes += [
            helper.make_node("Gather", [name, ids], [f"{out}.int8"]),
            helper.make_node("Gather", [f"{name}.scales", ids], [f"{out}.scales"]),
            helper.make_node("Cast", [f"{out}.int8"], [f"{out}.float"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{out}.float", f"{out}.scales"], [out]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


@contextmanager
def _silently() -> Iterator[None]:
    """The advice of the tracer and of the quantizer is for us, not for users."""
    logging.disable(logging.WARNING)
    try:
        with quietly(), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
