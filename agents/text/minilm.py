"""Builds the sentence encoder's ONNX graph anew from its published int8 weights.

The published graph masks padding, and projects queries, keys and values apart. This one reads one text,
so it needs a third of the nodes for the very same result.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.text.transformer import TransformerGraph

LAYERS, HEADS, HEAD_WIDTH = 6, 12, 32


def minilm_graph(weights: Mapping[str, NDArray[Any]]) -> bytes:
    """A model from `ids`, the tokens of one text, to the last states."""
    graph = _Graph(weights)
    states = graph.embedded()
    for number in range(LAYERS):
        states = graph.layer(f"encoder.layer.{number}", states)
    return graph.model(states)


class _Graph(TransformerGraph):
    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        super().__init__(weights, 1e-12)
        # The file has no names for its matrices, but numbers them in the order in which they are used.
        numbered = (name for name in weights if name.startswith("onnx::") and name.endswith("_quantized"))
        self._matrices: Iterator[str] = iter(sorted(name.removesuffix("_quantized") for name in numbered))

    def embedded(self) -> str:
        def rows(kind: str, operator: str, *which: Any) -> str:
            table, scale, zero = (
                self.weights[f"embeddings.{kind}_embeddings.weight_{part}"]
                for part in ("quantized", "scale", "zero_point")
            )
            return self.op("DequantizeLinear", self.op(operator, table, *which), scale, zero)

        words = self.op("Sum", rows("word", "Gather", "ids"), rows("token_type", "Gather", [0]))
        return self.normalized(
            "embeddings", self.op("Sum", words, rows("position", "Slice", [0], self.tokens))
        )

    def layer(self, name: str, states: str) -> str:
        joined = self._joined([f"{name}.attention.self.{part}" for part in ("query", "key", "value")], states)
        parts = self.op(
            "Transpose", self.op("Reshape", joined, [-1, 3, HEADS, HEAD_WIDTH]), perm=[1, 2, 0, 3]
        )
        queries, keys, values = (self.op("Slice", parts, [i], [i + 1]) for i in range(3))
        scale = float(1 / np.sqrt(np.float32(HEAD_WIDTH)))
        scores = self.op("FusedMatMul", queries, keys, transB=1, alpha=scale, domain="com.microsoft")
        heads = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[0, 2, 1, 3])
        return self.feed_forward(name, self.op("Reshape", heads, [1, -1, HEADS * HEAD_WIDTH]), states)

    def dense(self, name: str, states: str) -> str:
        return self._joined([name], states)

    def _joined(self, names: list[str], states: str) -> str:
        """The results of several layers side by side, from one product."""
        matrices = [next(self._matrices) for _ in names]
        weight, scales = (
            np.hstack([self.weights[f"{matrix}_{part}"] for matrix in matrices])
            for part in ("quantized", "scale")
        )
        bias = np.hstack([self.weights[f"{name}.bias"] for name in names])
        return self.op("DynamicQuantizeMatMul", states, weight, scales, "", bias, domain="com.microsoft")
