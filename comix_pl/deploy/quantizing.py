"""Turn a float32 ONNX graph into an int8 one.

A product of activations x, [..., in], and weights W, [in, out], is taken in whole numbers:

    m = max |x|, for each token             s = max |W| / 63, for each column
    x W  ~  (round(127 x / m) round(W / s))  s m / 127

ONNX Runtime's own quantizer has one m for the whole batch. That is less exact, and it makes a
text's answer depend on the other texts.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_LARGEST_INT8 = 127
_LARGEST_WEIGHT = 63  # 7 bits: with 8, AVX2's sums overflow
_RUNTIME_OPERATORS = "com.microsoft"  # the domain of ONNX Runtime's own
_PLAIN_GEMM = ("alpha", 1), ("beta", 1), ("transA", 0)  # any other stays in float32
_CONSTANTS = {
    "last_axis": numpy.array([-1]),
    "activation_step": numpy.array(1 / _LARGEST_INT8, numpy.float32),
    "activation_zero": numpy.array(128, numpy.uint8),  # processors multiply unsigned by signed
}


def quantize(source: Path, target: Path, rows: Sequence[int] | None = None) -> None:
    """Write an int8 copy of a graph.

    Args:
        source: The file of the float32 graph.
        target: The file to write.
        rows: The word embeddings to keep, if not all.
    """
    model = onnx.load(source)
    if rows:
        _keep_words(model.graph, rows)
    _quantize_embeddings(model.graph)
    _quantize_products(model.graph)
    del model.graph.value_info[:]  # which has the weights' former types
    model.opset_import.append(helper.make_opsetid(_RUNTIME_OPERATORS, 1))
    is_large = source.with_suffix(".onnx.data").exists()
    onnx.save(model, target, save_as_external_data=is_large, location=f"{target.name}.data")


def _quantize_products(graph: onnx.GraphProto) -> None:
    """Take each product with a matrix of weights in int8."""
    matrices = _float_matrices(graph)
    added = dict(_CONSTANTS)
    rounded_inputs = set()
    nodes = []
    for node in graph.node:
        settings = {own.name: helper.get_attribute_value(own) for own in node.attribute}
        is_product = node.op_type in ("MatMul", "Gemm") and node.input[1] in matrices
        if not is_product or any(settings.get(name, usual) != usual for name, usual in _PLAIN_GEMM):
            nodes.append(node)
            continue
        activations, name, *_ = node.input
        if activations not in rounded_inputs:
            rounded_inputs.add(activations)
            nodes += _rounding_nodes(activations)
        if f"{name}.int8" not in added:  # layers may share their weights
            weights = numpy_helper.to_array(matrices[name])
            if settings.get("transB"):
                weights = weights.T
            added[f"{name}.int8"], scales = _rounded(weights, axis=0, largest=_LARGEST_WEIGHT)
            added[f"{name}.scales"] = scales[0]
        nodes += _product_nodes(node)
    del graph.node[:]
    graph.node.extend(nodes)

    still_read = {name for node in graph.node for name in node.input}
    for name in matrices.keys() - still_read:
        graph.initializer.remove(matrices[name])
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in added.items())


def _rounding_nodes(x: str) -> list[onnx.NodeProto]:
    """Nodes that find each token's largest activation, and round its activations by that."""
    return [
        helper.make_node("Abs", [x], [f"{x}.sizes"]),
        helper.make_node("ReduceMax", [f"{x}.sizes", "last_axis"], [f"{x}.largest"]),
        helper.make_node("Div", [x, f"{x}.largest"], [f"{x}.shares"]),
        helper.make_node(
            "QuantizeLinear", [f"{x}.shares", "activation_step", "activation_zero"], [f"{x}.uint8"]
        ),
    ]


def _product_nodes(product: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Nodes that stand for a MatMul, or for a Gemm, which may also add a bias."""
    x, weights, *bias = product.input
    [out] = product.output
    factors = [f"{x}.uint8", f"{weights}.int8"]
    scaling = ["activation_step", f"{weights}.scales", "activation_zero"]
    unbiased = f"{out}.unbiased" if bias else out
    nodes = [
        helper.make_node(
            "MatMulIntegerToFloat", factors + scaling, [f"{out}.small"], domain=_RUNTIME_OPERATORS
        ),
        helper.make_node("Mul", [f"{out}.small", f"{x}.largest"], [unbiased]),
    ]
    if bias:
        nodes.append(helper.make_node("Add", [unbiased, *bias], [out]))
    return nodes


def _rounded(
    matrix: NDArray[numpy.float32], axis: int, largest: int
) -> tuple[NDArray[numpy.int8], NDArray[numpy.float32]]:
    """Whole numbers up to `largest`, and the scales that bring them back: one along `axis`."""
    scales = abs(matrix).max(axis, keepdims=True).clip(min=1e-12) / largest
    return (matrix / scales).round().astype(numpy.int8), scales


def _keep_words(graph: onnx.GraphProto, rows: Sequence[int]) -> None:
    """Keep these rows of the table in which `input_ids` are looked up."""
    [name] = {
        node.input[0]
        for node in graph.node
        if node.op_type == "Gather" and node.input[1] == "input_ids"
    }
    table = _embedding_tables(graph)[name]
    table.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(table)[list(rows)], name))


def _quantize_embeddings(graph: onnx.GraphProto) -> None:
    """Store each embedding table in int8, with a scale for each row."""
    tables = _embedding_tables(graph)
    for name, table in tables.items():
        rows, scales = _rounded(numpy_helper.to_array(table), axis=1, largest=_LARGEST_INT8)
        table.CopyFrom(numpy_helper.from_array(rows, name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))

    # Each look-up now fetches the int8 rows and their scales, and multiplies the two.
    nodes = []
    for node in graph.node:
        if node.op_type != "Gather" or node.input[0] not in tables:
            nodes.append(node)
            continue
        name, ids = node.input
        [out] = node.output
        nodes += [
            helper.make_node("Gather", [name, ids], [f"{out}.int8"]),
            helper.make_node("Gather", [f"{name}.scales", ids], [f"{out}.scales"]),
            helper.make_node("Cast", [f"{out}.int8"], [f"{out}.float"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{out}.float", f"{out}.scales"], [out]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


def _embedding_tables(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """Find the float matrices that nothing but look-ups read, by name."""
    read_otherwise = {
        name for node in graph.node if node.op_type != "Gather" for name in node.input
    }
    matrices = _float_matrices(graph)
    return {name: table for name, table in matrices.items() if name not in read_otherwise}


def _float_matrices(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    return {
        weight.name: weight
        for weight in graph.initializer
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) == 2
    }
