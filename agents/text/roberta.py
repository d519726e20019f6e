"""Builds an ONNX graph from the weights of a RoBERTa classifier (Liu et al., 2019), without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

HEADS = 12
FIRST_POSITION = 2  # RoBERTa reserves the positions before it for padding
# Weights take 7 bits, since processors without VNNI overflow when they add up products of 8-bit numbers.
_WEIGHT_RANGE = 63


def classifier_graph(weights: Mapping[str, NDArray[np.float32]]) -> bytes:
    """A model from `ids`, the tokens of one text, to the probability of each class. It multiplies in int8."""
    graph = _Graph(weights)
    layers = sum(name.endswith("query.bias") for name in weights)
    states = graph.embedded("ids")
    for number in range(layers):
        # The classifier reads only the first token, so the last layer computes no other.
        wanted = graph.op("Gather", states, [0], axis=1) if number == layers - 1 else states
        states = graph.layer(f"roberta.encoder.layer.{number}", states, wanted)
    pooled = graph.op("Tanh", graph.dense("classifier.dense", states))
    output = graph.op("Softmax", graph.dense("classifier.out_proj", pooled))
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "classifier",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            graph.constants,
        ),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Collects nodes. Each method returns the name of the value that it computes."""

    def __init__(self, weights: Mapping[str, NDArray[np.float32]]) -> None:
        self._weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, or else a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"n{len(self.nodes)}"], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name := f"c{len(self.constants)}"))
        return name

    def embedded(self, ids: str) -> str:
        words, positions, kinds = (
            self._weights[f"roberta.embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        scales = np.abs(words).max(axis=1, keepdims=True) / 127
        rounded = self.op("Gather", np.rint(words / scales).astype(np.int8), ids)
        vectors = self.op(
            "Mul", self.op("Cast", rounded, to=TensorProto.FLOAT), self.op("Gather", scales, ids)
        )
        placed = self.op("Slice", positions[FIRST_POSITION:] + kinds, [0], self.op("Shape", ids, start=1))
        return self._normalized("roberta.embeddings", vectors, placed)

    def layer(self, name: str, states: str, wanted: str) -> str:
        """One transformer layer, for the `wanted` tokens among the `states`."""
        parts = (("query", wanted), ("key", states), ("value", states))
        projected = [self.dense(f"{name}.attention.self.{part}", source) for part, source in parts]
        attended = self.op("MultiHeadAttention", *projected, num_heads=HEADS, domain="com.microsoft")
        mixed = self.dense(f"{name}.attention.output.dense", attended)
        states = self._normalized(f"{name}.attention.output", mixed, wanted)
        hidden = self.op("Gelu", self.dense(f"{name}.intermediate.dense", states))
        return self._normalized(f"{name}.output", self.dense(f"{name}.output.dense", hidden), states)

    def dense(self, name: str, states: str) -> str:
        """Each token has its own scale, or the huge values of a few tokens would round the rest to zero."""
        weight = self._weights[f"{name}.weight"].T
        scales = np.abs(weight).max(axis=0) / _WEIGHT_RANGE
        largest = self.op("ReduceMax", self.op("Abs", states), [-1])
        product = self.op(
            "MatMulIntegerToFloat",
            self.op("QuantizeLinear", self.op("Div", states, largest), np.float32(1 / 127), np.uint8(128)),
            np.rint(weight / scales).astype(np.int8),
            np.float32(1 / 127),
            scales,
            np.uint8(128),
            domain="com.microsoft",
        )
        return self.op("Add", self.op("Mul", product, largest), self._weights[f"{name}.bias"])

    def _normalized(self, name: str, states: str, residual: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", self.op("Add", states, residual), scale, bias)
