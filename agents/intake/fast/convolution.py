"""spaCy's residual maxout convolutions, by Winograd's minimal filtering F(4, 3) (Lavin and Gray, 2016).

A window of three tokens, moved over a tile of four, takes twelve matrix products. Evaluating the tokens
and the weights as polynomials at six points, multiplying there and interpolating back takes six. The
result is the same but for rounding.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.intake.fast.graph import Graph, Layer, weights

TILE, WINDOW = 4, 3
_POINTS = (1, 0, -1, 2, -0.5)  # and infinity; these keep the rounding error small
_SIZE = TILE + WINDOW - 1
_END = 2**62


def _evaluation(coefficients: int) -> NDArray[np.float64]:
    """The matrix that takes a polynomial's coefficients to its value at each point."""
    return np.vstack([np.vander(_POINTS, coefficients, increasing=True), np.eye(coefficients)[-1]])


_TO_POINTS = np.linalg.inv(_evaluation(_SIZE)).T.round(12).astype(np.float32)
_FROM_POINTS = _evaluation(TILE).T.astype(np.float32)


class Convolutions:
    """Takes and gives tokens as an array of places in a tile, by tiles, by width."""

    def __init__(self, stack: Sequence[tuple[Layer, Layer]]) -> None:
        self._stack = stack
        # Each layer uses up one tile, and its tiles start one token or three later than its input's.
        self.lost_tiles = len(stack)
        self.shift = sum(3 if depth % 2 else 1 for depth in range(len(stack)))
        # A token's rounding depends on whole tiles, up to this many rows away. Layers take their two
        # extra tokens from the next tile and from the previous one in turn, which keeps that short.
        self.reach = TILE * ((len(stack) + 1) // 2)

    def add(self, graph: Graph, x: str) -> str:
        def part(places: tuple[int, int], tiles: tuple[int, int]) -> str:
            return graph.op("Slice", x, *np.array([places, tiles]).T)

        for depth, (mixer, norm) in enumerate(self._stack):
            cut = WINDOW - 1 if depth % 2 else 0
            spans = graph.op("Concat", part((cut, TILE), (0, -1)), part((0, cut + 2), (1, _END)), axis=0)
            x = graph.op(
                "Add", graph.rows(spans, 1, -1), graph.normalized(_maxout(graph, spans, mixer), norm)
            )
        return x


def _maxout(graph: Graph, spans: str, mixer: Layer) -> str:
    """`spans` has each tile with a token more on either side."""
    bias = weights(mixer, "b")
    width, pieces = bias.shape
    by_place = weights(mixer, "W").reshape(width, pieces, WINDOW, width)
    matrices = np.einsum("nk,opki->nipo", _evaluation(WINDOW), by_place).astype(np.float32)
    at_points = graph.op("MatMul", _TO_POINTS, graph.reshaped(spans, _SIZE, -1))
    values = graph.split(graph.reshaped(at_points, -1, width), _SIZE)
    factors = list(zip(values, matrices.reshape(_SIZE, width, -1), strict=True))
    # The value at the point 1 is added once to every token of the tile, so it carries the bias.
    products = [graph.op("Gemm", *factors[0], bias.T.ravel()), *(graph.op("Gemm", *f) for f in factors[1:])]
    stacked = graph.reshaped(graph.op("Concat", *products, axis=0), _SIZE, -1)
    results = graph.reshaped(graph.op("MatMul", _FROM_POINTS, stacked), 1, -1, pieces, width)
    return graph.reshaped(graph.op("MaxPool", results, kernel_shape=[pieces, 1]), TILE, -1, width)
