"""The tweets among which groups are sought."""

from bisect import insort

from agents.core.shelf import Shelf
from agents.depth.tables import WINDOWS, Witness, topic_and_document, tweet_key
from stream.agent import Context

MAX_WITNESSES = 20_000  # in all of a partition's windows


class Windows:
    """Each subject's latest witnesses, in event time, so that backfill displaces nothing newer."""

    def __init__(self, context: Context, size: int) -> None:
        self._rows, self._size = Shelf(context, WINDOWS, MAX_WITNESSES, self._unindex), size
        self._windows: dict[str, list[Witness]] = {}
        for key, witness in self._rows.scan():
            self._index(topic_and_document(key)[0], witness)

    def of(self, topic: str) -> list[Witness]:
        return list(self._windows.get(topic, ()))

    def put(self, topic: str, witness: Witness) -> None:
        key = tweet_key(topic, witness.document)
        self.pop(key)
        self._index(topic, witness)
        self._rows.put(key, witness, witness.backfill)
        for oldest in self._windows[topic][: -self._size]:
            self.pop(tweet_key(topic, oldest.document))

    def pop(self, key: str) -> None:
        if self._rows.discard(key):
            self._unindex(key)

    def _index(self, topic: str, witness: Witness) -> None:
        insort(self._windows.setdefault(topic, []), witness, key=lambda w: (w.time, w.document))

    def _unindex(self, key: str, _: Witness | None = None) -> None:
        topic, document = topic_and_document(key)
        window = self._windows[topic]
        del window[next(i for i, witness in enumerate(window) if witness.document == document)]
        if not window:
            del self._windows[topic]
