"""Finds the vectors that are nearest to a given one, among those of about the same time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.text.encoder import DIMENSIONS, unpacked

Allowed = Callable[[str], bool]  # says whether the entry with a key may be chosen
SORTED_FIRST = 64  # a search seldom looks further, so the rest are sorted only if it does


class _Space:
    """Row `i` of each array belongs to `keys[i]`."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.vectors = np.zeros((16, DIMENSIONS), np.float32)
        self.times = np.zeros(16, np.int64)


class Near(NamedTuple):
    """Valid until the index changes."""

    space: _Space
    rows: NDArray[np.intp]
    products: NDArray[np.float32]

    def best(self, count: int, until: float = inf, allowed: Allowed = bool) -> list[str]:
        """The nearest of those dated up to `until`. Ties go by key, whatever the order of the rows."""
        rows, products = self.rows, self.products
        if until < inf:
            wanted = self.space.times[rows] <= until
            rows, products = rows[wanted], products[wanted]
        found: list[tuple[float, str]] = []
        for distance, at in _ascending(-products):
            if len(found) >= count and distance > found[-1][0]:
                break
            if allowed(key := self.space.keys[rows[at]]):
                found.append((distance, key))
        return [key for _, key in sorted(found)[:count]]


def _ascending(values: NDArray[np.float32]) -> Iterator[tuple[float, int]]:
    """Each value with its index."""
    order = values.argpartition(SORTED_FIRST) if len(values) > SORTED_FIRST else np.arange(len(values))
    for part in (order[:SORTED_FIRST], order[SORTED_FIRST:]):
        ranked = part[values[part].argsort()]
        yield from zip(values[ranked].tolist(), ranked.tolist(), strict=True)


class VectorIndex:
    """Each entry is in one named space, and a search looks in one."""

    def __init__(self) -> None:
        self._spaces: defaultdict[str, _Space] = defaultdict(_Space)
        self._rows: dict[str, tuple[_Space, int]] = {}

    def put(self, key: str, name: str, vector: NDArray[np.float32], time: int) -> None:
        """Adds or replaces. The vector is rounded, so that its products are exact."""
        self.remove(key)
        space = self._spaces[name]
        row = len(space.keys)
        if row == len(space.times):
            space.vectors = np.resize(space.vectors, (2 * row, DIMENSIONS))
            space.times = np.resize(space.times, 2 * row)
        space.keys.append(key)
        space.vectors[row], space.times[row] = np.rint(vector), time
        self._rows[key] = space, row

    def remove(self, key: str) -> None:
        if key not in self._rows:
            return
        space, row = self._rows.pop(key)
        moved = space.keys.pop()
        if row < (last := len(space.keys)):
            space.keys[row], self._rows[moved] = moved, (space, row)
            space.vectors[row], space.times[row] = space.vectors[last], space.times[last]

    def has(self, name: str) -> bool:
        return bool(self._spaces[name].keys)

    def near(self, name: str, vector: bytes, time: int, window: int) -> Near:
        space = self._spaces[name]
        size = len(space.keys)
        times, vectors, query = space.times[:size], space.vectors[:size], unpacked(vector)
        rows = ((times >= time - window) & (times <= time + window)).nonzero()[0]
        # Copying a vector takes longer than multiplying it, so it pays only if most are left out.
        return Near(space, rows, vectors[rows] @ query if 4 * len(rows) < size else (vectors @ query)[rows])
