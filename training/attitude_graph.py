"""Builds the ONNX graph of the attitude network from its weights, for one clause at a time.

It has under half the nodes of the graph that PyTorch exports, which matters for so small a network.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from agents.text.transformer import TransformerGraph, quantized

HEAD_WIDTH = 32


def attitude_graph(weights: Mapping[str, NDArray[np.float32]]) -> bytes:
    """A model from a clause's word `vectors`, and the `places` of its mentions, to their log odds."""
    graph = _Graph(weights, 1e-12)
    states, layers = graph.embedded(), sum(name.endswith("query.bias") for name in weights)
    for number in range(layers):
        states = graph.layer(f"layers.{number}", states, last=number == layers - 1)
    both_ways = graph.op("Reshape", graph.op("Gather", states, [0, 1, 1, 0], axis=1), [2, -1])
    return graph.model(graph.dense("head.2", graph.op("Gelu", graph.dense("head.0", both_ways))))


class _Graph(TransformerGraph):
    inputs = ("vectors", TensorProto.FLOAT, [1, "tokens", "width"]), ("places", TensorProto.INT64, [2])

    def embedded(self) -> str:
        weights = self.weights
        positions = self.op("Slice", weights["positions"], [0], self.tokens)
        places = self.op("Unsqueeze", "places", [1])
        marked = self.op("ScatterND", positions, places, weights["marks"], reduction="add")
        summed = self.op("Sum", "vectors", marked)
        return self.op(
            "LayerNormalization", summed, weights["norm.weight"], weights["norm.bias"], epsilon=1e-12
        )

    def layer(self, name: str, states: str, *, last: bool) -> str:
        query, key, value = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        if last:  # only the two mentions are read afterwards
            parts = self._each([key, value], states)
            states = self.op("Gather", states, "places", axis=1)
            parts.insert(0, self.dense(query, states))
        else:
            parts = self._each([query, key, value], states)
        heads = len(self.weights[f"{query}.bias"]) // HEAD_WIDTH
        attended = self.op("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        return self.feed_forward(name, attended, states)

    def dense(self, name: str, states: str) -> str:
        return self._joined([name], states)

    def _each(self, names: list[str], states: str) -> list[str]:
        joined = self._joined(names, states)
        self.nodes.append(helper.make_node("Split", [joined], names, axis=-1, num_outputs=len(names)))
        return names

    def _joined(self, names: list[str], states: str) -> str:
        """The results of several layers side by side, from one product."""
        weight, bias = (
            np.concatenate([self.weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )
        return self.op("DynamicQuantizeMatMul", states, *quantized(weight), "", bias, domain="com.microsoft")
