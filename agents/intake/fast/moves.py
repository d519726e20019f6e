"""The network that chooses a transition system's next move, for many states at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.intake.fast.graph import STEPS, ZERO, Bytes, Floats, Graph, Ints, weights

STATES = 1024  # scored at a time, to stay in the processor's cache


def moves_of(component: Any) -> list[tuple[str, str]]:
    """Each class's kind of move and its label, such as ("L", "nsubj")."""
    names = (component.moves.get_class_name(i) for i in range(component.moves.n_moves))
    return [(name[0], name[2:]) for name in names]


class Chooser:
    """`allowed` says, for each situation that a state can be in, which moves are valid.

    It reads the encoder's vectors, quantized by `ranges`, with one more column. That is 1 where a feature
    has no token, which brings in the feature's learned padding.
    """

    def __init__(self, component: Any, allowed: Sequence[Sequence[bool]], ranges: Floats) -> None:
        model, self._ranges = component.model, ranges
        projection = model.get_ref("tok2vec").layers[-1]
        lower, upper = model.get_ref("lower"), model.get_ref("upper")
        # spaCy projects each token's vector first. Both steps are linear, so one matrix does them.
        direct, offsets = (weights(lower, "W") @ weights(projection, name) for name in ("W", "b"))
        matrix = np.concatenate([direct, (weights(lower, "pad")[0] - offsets)[..., None]], axis=3)
        features, hidden, pieces, width = matrix.shape
        penalties = np.where(allowed, 0, -np.inf).astype(np.float32)
        penalties[:, sorted(model.attrs["unseen_classes"])] -= 1e9

        graph = Graph()
        tokens = graph.op("Transpose", graph.input("tokens", features, None, dtype=np.int64))
        x = graph.op("Gather", graph.input("vectors", None, width, dtype=np.uint8), tokens)
        x = graph.maxout(
            graph.op("Flatten", x),
            matrix.transpose(1, 2, 0, 3).reshape(hidden, pieces, -1),
            weights(lower, "b") + offsets.sum(axis=0),
            np.tile(np.pad(ranges, (0, 1), constant_values=1), features),
        )
        situations = graph.input("situations", None, dtype=np.int64)
        biases = graph.op("Gather", weights(upper, "b") + penalties, situations)
        self._outputs = [graph.op("Gemm", x, weights(upper, "W").T, biases)]
        self._session = graph.session(self._outputs)

    def head(self, graph: Graph, x: str) -> str:
        return graph.quantized(x, self._ranges)

    @staticmethod
    def with_padding(vectors: Bytes, words: Ints) -> Bytes:
        """The results of `head` as `choose` takes them."""
        marked = np.pad(vectors, ((0, 0), (0, 1)), constant_values=ZERO)
        marked[words == 0] = [ZERO] * vectors.shape[1] + [ZERO + STEPS]
        return marked

    def choose(self, vectors: Bytes, tokens: Ints, situations: Ints) -> Ints:
        """`tokens` has a row for each feature and a column for each state."""
        if len(situations) > STATES:
            parts = (slice(start, start + STATES) for start in range(0, len(situations), STATES))
            return np.concatenate([self.choose(vectors, tokens[:, part], situations[part]) for part in parts])
        inputs = {"vectors": vectors, "tokens": tokens, "situations": situations}
        chosen: Ints = self._session.run(self._outputs, inputs)[0].argmax(axis=1)  # faster than ONNX's
        return chosen
