"""Clusters noun phrases into topics as they arrive: each joins the nearest topic, or starts one."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from agents.core.identity import stable_id
from agents.core.storage import Storage
from agents.polarization.issues import slant
from agents.polarization.tables import MAX_TOPICS, PHRASES, TOPICS, VECTORS, Topic, owner
from agents.text.encoder import DIMENSIONS, encoder

SAME_TOPIC = 0.68  # cosine
SCALE = 400  # vectors are kept as whole numbers, so that their products are exact in any order
MAX_PHRASES_IN_A_TOPIC = 8


@lru_cache(maxsize=10_000)
def phrase_vector(phrase: str, cache: Path) -> bytes:
    """One signed byte a dimension. Intake computes it, since intake runs in parallel."""
    return np.clip(np.rint(encoder(cache).encode(phrase) * SCALE), -127, 127).astype(np.int8).tobytes()


class Topics:
    def __init__(self, storage: Storage) -> None:
        self._storage, self.rows = storage, storage.table(TOPICS, self._deleted)
        self._vectors, self._phrases = storage.table(VECTORS), storage.table(PHRASES)
        self._matrix = np.zeros((MAX_TOPICS + 1, DIMENSIONS), np.float32)
        self._ids: list[str] = []
        for topic, vector in self._vectors.scan():
            self._place(topic, vector)

    def label(self, topic: str) -> str:
        return self.rows[topic].label

    def assign(self, phrase: str, vector: bytes) -> str:
        """Count the phrase under its topic, and return the topic's id."""
        key = stable_id(phrase)
        topic = self._phrases.get(key)
        if not topic or topic not in self.rows:
            vector = vector or phrase_vector(phrase, self._storage.config.cache)
            topic = self._phrases[key] = self._nearest(phrase, vector)
        row = self.rows.get(topic) or Topic({})
        row.observations += 1
        if phrase not in row.phrases and len(row.phrases) >= MAX_PHRASES_IN_A_TOPIC:
            del row.phrases[min(row.phrases, key=row.phrases.__getitem__)]
        row.phrases[phrase] = row.phrases.get(phrase, 0) + 1
        self.rows[topic] = row
        return topic

    def unassign(self, topic: str, phrase: str) -> None:
        if row := self.rows.get(topic):
            row.observations -= 1
            if (left := row.phrases.pop(phrase, 0) - 1) > 0:
                row.phrases[phrase] = left
            self.rows[topic] = row
            if not row.phrases:
                self.rows.drop(topic, "forgotten")

    def unassign_if_alone(self, topic: str, phrase: str) -> None:
        if (row := self.rows.get(topic)) and row.phrases.get(phrase) == 1:
            self.unassign(topic, phrase)

    def _nearest(self, phrase: str, vector: bytes) -> str:
        similarities = self._matrix[: len(self._ids)] @ np.frombuffer(vector, np.int8).astype(np.float32)
        near = np.flatnonzero(similarities >= SAME_TOPIC * SCALE**2)
        for _, topic in sorted((-similarities[i], self._ids[i]) for i in near):
            if slant(self.label(topic)) == slant(phrase):
                return topic
        # The prefix keeps topic ids apart from entity ids, since `owner` labels both.
        topic = f"topic:{stable_id(phrase)[:8]}"
        if topic in self._vectors:  # its first phrase was forgotten, and has come again
            return topic
        self._vectors[topic] = vector
        self._place(topic, vector)
        return topic

    def _place(self, topic: str, vector: bytes) -> None:
        self._matrix[len(self._ids)] = np.frombuffer(vector, np.int8)
        self._ids.append(topic)

    def _deleted(self, topic: str, *_: object) -> None:
        del self._vectors[topic]
        at, last = self._ids.index(topic), len(self._ids) - 1
        self._matrix[at], self._ids[at] = self._matrix[last], self._ids[last]
        self._ids.pop()
        self._storage.expire(owner(topic))
