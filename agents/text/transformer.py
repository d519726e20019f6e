"""Builds ONNX graphs of transformers from their weights, without PyTorch. They multiply in int8."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from agents.text.inference import LARGEST_WEIGHT


def bert_graph(weights: Mapping[str, NDArray[np.float32]], heads: int) -> bytes:
    """A model from `ids`, the tokens of one text, to the mean of BERT's last states."""
    graph = TransformerGraph(weights, 1e-12)
    places = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    embedded = graph.op("Sum", graph.words("embeddings"), graph.op("Slice", places, [0], graph.tokens))
    states = graph.normalized("embeddings", embedded)
    for number in range(sum(name.endswith("query.bias") for name in weights)):
        name = f"encoder.layer.{number}"
        parts = (graph.dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value"))
        attended = graph.op("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        states = graph.feed_forward(name, attended, states)
    return graph.model(graph.op("ReduceMean", states, [0, 1], keepdims=0))


def quantized(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A dense layer's weights with a column for each output, and the scale of each column."""
    scales = np.abs(weight).max(axis=1) / LARGEST_WEIGHT
    return np.rint(weight.T / scales).astype(np.int8), scales


class TransformerGraph:
    """Collects nodes. Each method returns the name of the value that it computes."""

    # The name, type and shape of each input. The first has a column for each token.
    inputs: tuple[tuple[str, int, list[int | str]], ...] = (("ids", TensorProto.INT64, [1, "tokens"]),)

    def __init__(self, weights: Mapping[str, NDArray[np.float32]], epsilon: float) -> None:
        self.weights, self._epsilon = weights, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.tokens = self.op("Shape", self.inputs[0][0], start=1, end=2)

    def model(self, output: str) -> bytes:
        model = helper.make_model(
            helper.make_graph(
                self.nodes,
                "transformer",
                [helper.make_tensor_value_info(*each) for each in self.inputs],
                [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
                self.constants,
            ),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        )
        return bytes(model.SerializeToString())

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, or else a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"n{len(self.nodes)}"], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name := f"c{len(self.constants)}"))
        return name

    def words(self, name: str) -> str:
        words = self.weights[f"{name}.word_embeddings.weight"]
        scales = np.abs(words).max(axis=1, keepdims=True) / 127
        rounded = self.op("Gather", np.rint(words / scales).astype(np.int8), "ids")
        vectors = self.op("Cast", rounded, to=TensorProto.FLOAT)
        return self.op("Mul", vectors, self.op("Gather", scales, "ids"))

    def feed_forward(self, name: str, attended: str, states: str) -> str:
        """The part of a layer that follows its attention."""
        mixed = self.dense(f"{name}.attention.output.dense", attended)
        # Sum and not Add, which ONNX Runtime would fuse with the normalization into a slower operator.
        states = self.normalized(f"{name}.attention.output", self.op("Sum", mixed, states))
        hidden = self.op("Gelu", self.dense(f"{name}.intermediate.dense", states))
        return self.normalized(
            f"{name}.output", self.op("Sum", self.dense(f"{name}.output.dense", hidden), states)
        )

    def dense(self, name: str, states: str) -> str:
        """Each token has its own scale, or the huge values of a few tokens would round the rest to zero."""
        weight, scales = quantized(self.weights[f"{name}.weight"])
        largest = self.op("ReduceMax", self.op("Abs", states), [-1])
        product = self.op(
            "MatMulIntegerToFloat",
            self.op("QuantizeLinear", self.op("Div", states, largest), np.float32(1 / 127), np.uint8(128)),
            weight,
            np.float32(1 / 127),
            scales,
            np.uint8(128),
            domain="com.microsoft",
        )
        return self.op("Add", self.op("Mul", product, largest), self.weights[f"{name}.bias"])

    def normalized(self, name: str, states: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", states, scale, bias, epsilon=self._epsilon)
