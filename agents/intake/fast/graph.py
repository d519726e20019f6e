"""Builds small ONNX graphs.

All floating-point sums run here: a row of ONNX Runtime's matrix product is the same whatever rows
are beside it. NumPy's BLAS picks its kernel by size, which would tie a result to its batch. For the same
reason, values are quantized by ranges that are fixed beforehand.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from thinc.api import Model

from agents.text.inference import LARGEST_WEIGHT, load_model

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Layer = Model[Any, Any]

ZERO, STEPS = 128, 127  # a quantized value's byte for zero, and the steps from there to the end of its range


class OtherArchitecture(Exception):
    """The pipeline has a part that only spaCy itself can run."""


def weights(layer: Layer, name: str) -> Floats:
    return np.asarray(layer.get_param(name))


def layers(model: Layer, name: str) -> list[Layer]:
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self) -> None:
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, *shape: int | None, dtype: type[np.number] = np.float32) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def rows(self, x: str, start: int, end: int) -> str:
        return self.op("Slice", x, np.array([start]), np.array([end]))

    def reshaped(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def affine(self, x: str, matrix: Floats, bias: Floats) -> str:
        """`matrix` has a row for each output, as in Thinc."""
        return self.op("Gemm", x, matrix.T, bias)

    def quantized(self, x: str, ranges: Floats) -> str:
        """Each column's values, from minus to plus its range, as bytes."""
        steps = self.op("Mul", x, STEPS / ranges)
        return self.op("QuantizeLinear", steps, np.ones((), np.float32), np.array(ZERO, np.uint8))

    def maxout(self, x: str, matrix: Floats, bias: Floats, ranges: Floats | None = None) -> str:
        """`matrix` is outputs by pieces by inputs. With `ranges`, `x` is quantized, and so is the product."""
        width, pieces = bias.shape
        matrix, bias = matrix.transpose(1, 0, 2).reshape(pieces * width, -1), bias.T.ravel()
        if ranges is None:
            sums = self.affine(x, matrix, bias)
        else:
            sums = self._integer_affine(x, matrix * ranges / STEPS, bias)
        best = self.op("MaxPool", self.reshaped(sums, 1, -1, pieces, width), kernel_shape=[pieces, 1])
        return self.reshaped(best, -1, width)

    def normalized(self, x: str, layer: Layer) -> str:
        return self.op("LayerNormalization", x, weights(layer, "G"), weights(layer, "b"), epsilon=1e-8)

    def best(self, scores: str) -> str:
        return self.op("ArgMax", scores, axis=1, keepdims=0)

    def session(self, outputs: Sequence[str]) -> Any:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, "newsloom", self._inputs, results, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8)
        return load_model(model.SerializeToString())

    def _integer_affine(self, x: str, matrix: Floats, bias: Floats) -> str:
        scales = np.abs(matrix).max(axis=1, initial=1e-12) / LARGEST_WEIGHT
        rounded = np.rint(matrix.T / scales).astype(np.int8)
        inputs = x, rounded, np.ones((), np.float32), scales, np.array(ZERO, np.uint8), "", bias
        return self.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name
