"""Builds an ONNX graph from the weights of a DeBERTa-v3 classifier (He et al., 2021), without PyTorch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from agents.text.transformer import TransformerGraph

HEADS, HEAD_SIZE = 6, 64
EPSILON = 1e-7
_SCALE = (3 * HEAD_SIZE) ** -0.5  # an attention score is the sum of three products


def classifier_graph(weights: Mapping[str, NDArray[np.float32]], max_tokens: int) -> bytes:
    """A model from `ids`, the tokens of one text, to the probability of each class. It multiplies in int8.

    `max_tokens` is at most 128. DeBERTa groups greater distances into buckets, and this graph does not.
    """
    graph = _Graph(weights, max_tokens)
    layers = sum(name.endswith("query_proj.bias") for name in weights)
    states = graph.normalized("deberta.embeddings", graph.words("deberta.embeddings"))
    for number in range(layers):
        states = graph.layer(f"deberta.encoder.layer.{number}", states, last=number == layers - 1)
    pooled = graph.op("Gelu", graph.dense("pooler.dense", states))
    return graph.model(graph.op("Softmax", graph.dense("classifier", pooled)))


class _Graph(TransformerGraph):
    def __init__(self, weights: Mapping[str, NDArray[np.float32]], max_tokens: int) -> None:
        super().__init__(weights, EPSILON)
        self._max_tokens = max_tokens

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
        return self.feed_forward(name, attended, states)

    def _position_scores(self, content: str, projection: str, sign: int) -> str:
        """For each head and tokens i and j: the `content` of i times the distance `sign` * (j - i)."""
        weights, most, count = self.weights, self._max_tokens, self.tokens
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
