"""The network that chooses a transition system's next move, for many states at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.intake.fast.graph import Floats, Graph, Ints, weights

STATES = 256  # scored at a time, to stay in the processor's cache


def moves_of(component: Any) -> list[tuple[str, str]]:
    """Each class's kind of move and its label, such as ("L", "nsubj")."""
    names = (component.moves.get_class_name(i) for i in range(component.moves.n_moves))
    return [(name[0], name[2:]) for name in names]


class Chooser:
    """`allowed` says, for each situation that a state can be in, which moves are valid.

    A token's vector has one more column than spaCy's. It is 1 where a feature has no token, which
    brings in that feature's learned padding.
    """

    def __init__(self, component: Any, allowed: Sequence[Sequence[bool]]) -> None:
        model = component.model
        self._projection = model.get_ref("tok2vec").layers[-1]
        lower, upper = model.get_ref("lower"), model.get_ref("upper")
        matrix = np.concatenate([weights(lower, "W"), weights(lower, "pad")[0, ..., None]], axis=3)
        features, hidden, pieces, width = matrix.shape
        penalties = np.where(allowed, 0, -np.inf).astype(np.float32)
        penalties[:, sorted(model.attrs["unseen_classes"])] -= 1e9

        graph = Graph()
        tokens = graph.op("Transpose", graph.input("tokens", features, None, integers=True))
        x = graph.op("Flatten", graph.op("Gather", graph.input("vectors", None, width), tokens))
        x = graph.maxout(x, matrix.transpose(1, 2, 0, 3).reshape(hidden, pieces, -1), weights(lower, "b"))
        scores = graph.affine(x, weights(upper, "W"), weights(upper, "b"))
        penalty = graph.op("Gather", penalties, graph.input("situations", None, integers=True))
        self._outputs = [graph.op("Add", scores, penalty)]
        self._session = graph.session(self._outputs)

    def head(self, graph: Graph, x: str) -> str:
        matrix, bias = weights(self._projection, "W"), weights(self._projection, "b")
        return graph.affine(x, np.pad(matrix, ((0, 1), (0, 0))), np.pad(bias, (0, 1)))

    @staticmethod
    def mark_padding(vectors: Floats, words: Ints) -> None:
        vectors[words == 0] = np.arange(vectors.shape[1]) == vectors.shape[1] - 1

    def choose(self, vectors: Floats, tokens: Ints, situations: Ints) -> Ints:
        """`tokens` has a row for each feature and a column for each state."""
        if len(situations) > STATES:
            parts = (slice(start, start + STATES) for start in range(0, len(situations), STATES))
            return np.concatenate([self.choose(vectors, tokens[:, part], situations[part]) for part in parts])
        inputs = {"vectors": vectors, "tokens": tokens, "situations": situations}
        chosen: Ints = self._session.run(self._outputs, inputs)[0].argmax(axis=1)  # faster than ONNX's
        return chosen
