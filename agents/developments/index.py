"""Finds the recent developments whose vectors are nearest to an article's. It is rebuilt from stored rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.core.identity import DAY
from agents.developments.records import Profile
from agents.text.encoder import unpacked
from agents.text.nearest import Near, VectorIndex

WINDOW = 5 * DAY  # how long after its first report a development takes more
MAX_PROFILES = 6  # later reports are not compared with, so a flood neither slows matching nor shifts it


class Neighbour(NamedTuple):
    key: str
    profiles: Sequence[Profile]


class Index:
    def __init__(self) -> None:
        self._vectors = VectorIndex()
        self._entries: dict[str, Neighbour] = {}

    def put(self, key: str, profiles: Sequence[Profile]) -> None:
        """Adds or replaces. The profiles are of one space, and the founder's comes first."""
        profiles = tuple(profiles[:MAX_PROFILES])
        if self._entries.get(key) == (key, profiles):
            return
        vectors = unpacked(b"".join(profile.vector for profile in profiles)).reshape(len(profiles), -1)
        mean = np.add.reduce(vectors) / len(profiles)
        self._vectors.put(key, profiles[0].space, mean, profiles[0].time)
        self._entries[key] = Neighbour(key, profiles)

    def remove(self, key: str) -> None:
        self._vectors.remove(key)
        self._entries.pop(key, None)

    def get(self, key: str) -> Neighbour | None:
        return self._entries.get(key)

    def entries(self, keys: list[str]) -> list[Neighbour]:
        return [self._entries[key] for key in keys]

    def near(self, name: str, vector: bytes, time: int, window: int = WINDOW) -> Near:
        return self._vectors.near(name, vector, time, window)
