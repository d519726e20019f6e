"""The frustration index (Harary, 1959): the fewest edges to remove so that a graph is balanced.

A balanced graph has two camps, with positive edges only within them and negative ones only across.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

MAX_EXACT_NODES = 18  # left after those with one or two neighbours are folded away

# For each node and neighbour, the count of positive edges between them less that of negative ones.
_Neighbours = dict[int, dict[int, int]]


class Frustration(NamedTuple):
    edges: int
    exact: bool  # if not, `edges` is an upper bound


def frustration(edges: Iterable[tuple[int, int, int]], start: Mapping[int, int] | None = None) -> Frustration:
    """Each edge is two nodes and a sign, 1 or -1. `start` suggests a camp, 1 or -1, for each node.

    >>> frustration([(0, 1, 1), (1, 2, 1), (2, 3, 1), (3, 0, -1)])
    Frustration(edges=1, exact=True)
    """
    neighbours: _Neighbours = defaultdict(dict)
    index = sum(_join(neighbours, a, b, sign) for a, b, sign in edges)
    index += _fold(neighbours)
    if len(neighbours) <= MAX_EXACT_NODES:
        return Frustration(index + _every_cut(neighbours), True)
    bound = _local_search(neighbours, start or {})
    return Frustration(index + bound, bound == 0)


def balance(index: int, edges: int) -> float:
    return 1 - 2 * index / edges


def _join(neighbours: _Neighbours, a: int, b: int, weight: int) -> int:
    """Add an edge, and return how many parallel edges of the opposite sign it cancels."""
    before = neighbours[a].get(b, 0)
    neighbours[a][b] = neighbours[b][a] = before + weight
    return (abs(before) + abs(weight) - abs(before + weight)) // 2


def _fold(neighbours: _Neighbours) -> int:
    """Remove the nodes with one or two neighbours: a path through a node acts as its weaker edge."""
    index, queue = 0, list(neighbours)
    while queue:
        node = queue.pop()
        if node not in neighbours or len(neighbours[node]) > 2:
            continue
        ends = neighbours.pop(node)
        for end in ends:
            del neighbours[end][node]
        if len(ends) == 2:
            (a, first), (b, second) = ends.items()
            index += _join(neighbours, a, b, min(abs(first), abs(second)) * (1 if first * second > 0 else -1))
        queue += ends
    return index


def _every_cut(neighbours: _Neighbours) -> int:
    """The least cost of all cuts. Bit i of a cut's number is the camp of node i + 1.

    Swapping the camps changes no cost, so node 0 stays in the first.
    """
    places = {node: i for i, node in enumerate(neighbours)}
    costs = np.zeros(1, np.int32)
    for node, place in list(places.items())[1:]:
        weights = {places[other]: weight for other, weight in neighbours[node].items()}
        added, total = np.array([max(-weights.get(0, 0), 0)], np.int32), abs(weights.get(0, 0))
        for earlier in range(1, place):
            weight = weights.get(earlier, 0)
            added = np.concatenate(
                [added - weight if weight < 0 else added, added + weight if weight > 0 else added]
            )
            total += abs(weight)
        costs = np.concatenate([costs + added, costs + total - added])
    return int(costs.min())


def _local_search(neighbours: _Neighbours, start: Mapping[int, int]) -> int:
    """The cost of a cut that no single move improves. Any cut's cost is an upper bound."""
    camps = {node: start.get(node, 1) for node in neighbours}
    queue = list(neighbours)
    while queue:
        node = queue.pop()
        if camps[node] * sum(weight * camps[other] for other, weight in neighbours[node].items()) < 0:
            camps[node] = -camps[node]
            queue += neighbours[node]
    twice = (max(0, -weight * camps[a] * camps[b]) for a in neighbours for b, weight in neighbours[a].items())
    return sum(twice) // 2
