"""Builds an ONNX graph from the weights of a DeBERTa-v3 classifier (He et al., 2021), without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

HEADS, HEAD_SIZE = 6, 64
EPSILON = 1e-7
_SCALE = (3 * HEAD_SIZE) ** -0.5  # an attention score is the sum of three products
# Weights take 7 bits, since processors without VNNI overflow when they add up products of 8-bit numbers.
_WEIGHT_RANGE = 63


def classifier_graph(weights: Mapping[str, NDArray[np.float32]], max_tokens: int) -> bytes:
    """A model from `ids`, the tokens of one text, to the probability of each class. It multiplies in int8.

    `max_tokens` is at most 128. DeBERTa groups greater distances into buckets, and this graph does not.
    """
    graph = _Graph(weights, max_tokens)
    layers = sum(name.endswith("query_proj.bias") for name in weights)
    states = graph.embedded()
    for number in range(layers):
        states = graph.layer(f"deberta.encoder.layer.{number}", states, last=number == layers - 1)
    pooled = graph.op("Gelu", graph.dense("pooler.dense", states))
    output = graph.op("Softmax", graph.dense("classifier", pooled))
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

    def __init__(self, weights: Mapping[str, NDArray[np.float32]], max_tokens: int) -> None:
        self._weights, self._max_tokens = weights, max_tokens
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._tokens = self.op("Shape", "ids", start=1)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, or else a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"n{len(self.nodes)}"], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name := f"c{len(self.constants)}"))
        return name

    def embedded(self) -> str:
        words = self._weights["deberta.embeddings.word_embeddings.weight"]
        scales = np.abs(words).max(axis=1, keepdims=True) / 127
        rounded = self.op("Gather", np.rint(words / scales).astype(np.int8), "ids")
        vectors = self.op("Cast", rounded, to=TensorProto.FLOAT)
        return self._normalized(
            "deberta.embeddings", self.op("Mul", vectors, self.op("Gather", scales, "ids"))
        )

    def layer(self, name: str, states: str, *, last: bool) -> str:
        query, key, value = (
            self.dense(f"{name}.attention.self.{part}_proj", states) for part in ("query", "key", "value")
        )
        by_position = self.op(
            "Add",
            self._position_scores(query, f"{name}.attention.self.key_proj", -1),
            self.op(
                "Transpose",
                self._position_scores(key, f"{name}.attention.self.query_proj", 1),
                perm=[0, 1, 3, 2],
            ),
        )
        inputs = query, key, value, "", "", by_position
        attended = self.op(
            "MultiHeadAttention", *inputs, num_heads=HEADS, scale=_SCALE, domain="com.microsoft"
        )
        if last:  # the classifier reads only the first token
            attended, states = (self.op("Gather", values, [0], axis=1) for values in (attended, states))
        mixed = self.dense(f"{name}.attention.output.dense", attended)
        # Sum and not Add, which ONNX Runtime would fuse with the normalization into a slower operator.
        states = self._normalized(f"{name}.attention.output", self.op("Sum", mixed, states))
        hidden = self.op("Gelu", self.dense(f"{name}.intermediate.dense", states))
        return self._normalized(
            f"{name}.output", self.op("Sum", self.dense(f"{name}.output.dense", hidden), states)
        )

    def _position_scores(self, content: str, projection: str, sign: int) -> str:
        """For each head and tokens i and j: the `content` of i times the distance `sign` * (j - i)."""
        weights, most, count = self._weights, self._max_tokens, self._tokens
        table = weights["deberta.encoder.rel_embeddings.weight"]
        table = table[len(table) // 2 + sign * np.arange(1 - most, most + 1)]
        table = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(
            table.var(axis=1, keepdims=True) + EPSILON
        )
        table = (
            table * weights["deberta.encoder.LayerNorm.weight"] + weights["deberta.encoder.LayerNorm.bias"]
        )
        table = (table @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]) * _SCALE
        by_head = table.reshape(-1, HEADS, HEAD_SIZE).transpose(1, 2, 0)
        needed = self.op("Slice", by_head, self.op("Sub", [most], count), self.op("Add", [most], count), [2])
        heads = self.op(
            "Transpose", self.op("Reshape", content, [1, -1, HEADS, HEAD_SIZE]), perm=[0, 2, 1, 3]
        )
        # Each row has a product for every distance. Reading them back in rows that are one shorter shifts
        # row i by i places, which puts its product with j - i in column j.
        flat = self.op("Reshape", self.op("MatMul", heads, needed), [HEADS, -1])
        shifted = self.op("Slice", flat, self.op("Sub", count, [1]), [-1], [1])
        rows = self.op("Reshape", shifted, self.op("Concat", [1, HEADS], count, [-1], axis=0))
        return self.op("Slice", rows, [0], count, [3])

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

    def _normalized(self, name: str, states: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", states, scale, bias, epsilon=EPSILON)
