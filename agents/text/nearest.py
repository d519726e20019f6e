"""Finds the vectors that are nearest to a given one, among those of about the same time."""

from collections import defaultdict
from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.text.encoder import DIMENSIONS, unpacked

Allowed = Callable[[str], bool]  # says whether the entry with a key may be chosen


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
        wanted = self.space.times[self.rows] <= until
        rows, products = self.rows[wanted], self.products[wanted]
        found: list[tuple[float, str]] = []
        for at in np.argsort(-products):
            if len(found) >= count and -products[at] > found[-1][0]:
                break
            if allowed(key := self.space.keys[rows[at]]):
                found.append((-products[at], key))
        return [key for _, key in sorted(found)[:count]]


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
        rows = np.flatnonzero(np.abs(space.times[:size] - time) <= window)
        return Near(space, rows, (space.vectors[:size] @ unpacked(vector))[rows])
