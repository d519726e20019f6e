"""Each topic's window: its latest explanatory or disputing tweets, among which groups are sought."""

from bisect import insort

from agents.core.storage import Storage
from agents.depth.tables import WINDOWS, Statement, topic_and_document, tweet_key


class Windows:
    """A window is ordered by event time, so that backfill displaces nothing newer."""

    def __init__(self, storage: Storage, size: int) -> None:
        self._rows, self._size = storage.table(WINDOWS, lambda key, *_: self._unindex(key)), size
        self._windows: dict[str, list[Statement]] = {}
        for key, tweet in self._rows.scan():
            self._index(topic_and_document(key)[0], tweet)

    def of(self, topic: str) -> list[Statement]:
        return list(self._windows.get(topic, ()))

    def put(self, topic: str, tweet: Statement) -> None:
        key = tweet_key(topic, tweet.document)
        if key in self._rows:
            self._unindex(key)
        self._index(topic, tweet)
        self._rows[key] = tweet
        for oldest in self._windows[topic][: -self._size]:
            self.pop(tweet_key(topic, oldest.document))

    def pop(self, key: str) -> None:
        if self._rows.discard(key):
            self._unindex(key)

    def _index(self, topic: str, tweet: Statement) -> None:
        insort(self._windows.setdefault(topic, []), tweet, key=lambda t: (t.time, t.document))

    def _unindex(self, key: str) -> None:
        topic, document = topic_and_document(key)
        window = self._windows[topic]
        del window[next(i for i, tweet in enumerate(window) if tweet.document == document)]
        if not window:
            del self._windows[topic]
