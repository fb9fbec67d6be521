"""An int8 graph's products, against values worked out by hand."""

import numpy
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from comix_pl.deploy.quantizing import quantize

# The columns' scales are 1 and 2, so that the weights are rounded to [[63, 20], [10, 126]].
WEIGHTS = numpy.array([[63, 20.6], [10.4, 126]], numpy.float32)
# Each row has its own step, of 1 and of 100: they are read as [127, 2] and [-300, 12700].
ROWS = numpy.array([[127, 1.6], [-320, 12700], [0, 0]], numpy.float32)
PRODUCTS = numpy.array([[8021, 2792], [108100, 1594200], [0, 0]])
BIAS = numpy.array([0.5, -3], numpy.float32)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (helper.make_node("MatMul", ["x", "w"], ["y"]), PRODUCTS),
        (helper.make_node("Gemm", ["x", "transposed", "b"], ["y"], transB=1), PRODUCTS + BIAS),
        (helper.make_node("Gemm", ["x", "w"], ["y"], alpha=2.0), 2 * ROWS @ WEIGHTS),
    ],
)
def test_each_row_and_each_column_has_its_own_scale(node, expected, tmp_path):
    x, y = (helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, ["rows", 2]) for n in "xy")
    arrays = {"w": WEIGHTS, "transposed": WEIGHTS.T, "b": BIAS}
    weights = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = helper.make_graph([node], "product", [x], [y], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=10)
    onnx.save(model, tmp_path / "float32.onnx")
    quantize(tmp_path / "float32.onnx", tmp_path / "int8.onnx")
    [products] = onnxruntime.InferenceSession(tmp_path / "int8.onnx").run(None, {"x": ROWS})
    numpy.testing.assert_allclose(products, expected, rtol=1e-6)
