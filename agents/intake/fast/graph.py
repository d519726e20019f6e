"""Builds small ONNX graphs.

All floating-point sums run here: a row of ONNX Runtime's matrix product is the same whatever rows
are beside it. NumPy's BLAS picks its kernel by size, which would tie a result to its batch.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from thinc.api import Model

from agents.text.inference import load_model

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Layer = Model[Any, Any]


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

    def input(self, name: str, *shape: int | None, integers: bool = False) -> str:
        kind = TensorProto.INT64 if integers else TensorProto.FLOAT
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

    def split(self, x: str, parts: int) -> list[str]:
        """Into equal numbers of rows."""
        results = [f"Split{len(self._nodes)}.{part}" for part in range(parts)]
        self._nodes.append(helper.make_node("Split", [x], results))
        return results

    def affine(self, x: str, matrix: Floats, bias: Floats) -> str:
        """`matrix` has a row for each output, as in Thinc."""
        return self.op("Gemm", x, matrix.T, bias)

    def maxout(self, x: str, matrix: Floats, bias: Floats) -> str:
        """`matrix` is outputs by pieces by inputs."""
        return self.op("Max", *(self.affine(x, matrix[:, i], bias[:, i]) for i in range(matrix.shape[1])))

    def normalized(self, x: str, layer: Layer) -> str:
        return self.op("LayerNormalization", x, weights(layer, "G"), weights(layer, "b"), epsilon=1e-8)

    def best(self, scores: str) -> str:
        return self.op("ArgMax", scores, axis=1, keepdims=0)

    def session(self, outputs: Sequence[str]) -> Any:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, "newsloom", self._inputs, results, self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return load_model(model.SerializeToString())

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name
