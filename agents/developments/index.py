"""Finds the recent developments whose vectors are nearest to an article's. It is rebuilt from stored rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.core.identity import DAY
from agents.developments.records import Profile
from agents.text.encoder import DIMENSIONS, unpacked

WINDOW = 5 * DAY  # how long after its first report a development takes more
MAX_PROFILES = 6  # later reports are not compared with, so a flood neither slows matching nor shifts it
Allowed = Callable[[str], bool]  # says whether the entry with a key may be chosen


class Neighbour(NamedTuple):
    key: str
    profiles: Sequence[Profile]


class _Space:
    """Row `i` of each array belongs to `entries[i]`."""

    def __init__(self) -> None:
        self.entries: list[Neighbour] = []
        self.vectors = np.zeros((16, DIMENSIONS), np.float32)
        self.times = np.zeros(16, np.int64)


class Near(NamedTuple):
    """Valid until the index changes."""

    space: _Space
    rows: NDArray[np.intp]
    products: NDArray[np.float32]

    def best(self, count: int, until: float = inf, allowed: Allowed = bool) -> list[Neighbour]:
        """The nearest of those first reported by `until`. Ties go by key, whatever the order of the rows."""
        wanted = self.space.times[self.rows] <= until
        rows, products = self.rows[wanted], self.products[wanted]
        found: list[tuple[float, Neighbour]] = []
        for at in np.argsort(-products):
            if len(found) >= count and products[at] < found[-1][0]:
                break
            if allowed((entry := self.space.entries[rows[at]]).key):
                found.append((products[at], entry))
        return [entry for _, entry in sorted(found, key=lambda pair: (-pair[0], pair[1].key))[:count]]


class Index:
    def __init__(self) -> None:
        self._spaces: defaultdict[str, _Space] = defaultdict(_Space)
        self._rows: dict[str, tuple[_Space, int]] = {}

    def put(self, key: str, profiles: Sequence[Profile]) -> None:
        """Adds or replaces. The profiles are of one space, and the founder's comes first."""
        self.remove(key)
        profiles = tuple(profiles[:MAX_PROFILES])
        space = self._spaces[profiles[0].space]
        row = len(space.entries)
        if row == len(space.times):
            space.vectors = np.resize(space.vectors, (2 * row, DIMENSIONS))
            space.times = np.resize(space.times, 2 * row)
        space.entries.append(Neighbour(key, profiles))
        space.vectors[row] = np.rint(sum(unpacked(profile.vector) for profile in profiles) / len(profiles))
        space.times[row] = profiles[0].time
        self._rows[key] = space, row

    def remove(self, key: str) -> None:
        if key not in self._rows:
            return
        space, row = self._rows.pop(key)
        moved = space.entries.pop()
        if row < (last := len(space.entries)):
            space.entries[row], self._rows[moved.key] = moved, (space, row)
            space.vectors[row], space.times[row] = space.vectors[last], space.times[last]

    def get(self, key: str) -> Neighbour | None:
        space, row = self._rows.get(key, (None, 0))
        return space.entries[row] if space else None

    def near(self, name: str, vector: bytes, time: int, window: int = WINDOW) -> Near:
        space = self._spaces[name]
        size = len(space.entries)
        rows = np.flatnonzero(np.abs(space.times[:size] - time) <= window)
        return Near(space, rows, (space.vectors[:size] @ unpacked(vector))[rows])
