"""The eviction order and the labels of a table's rows, for the tables that stories keeps in memory.

`Storage` does not serve these. Articles and tweets each have a limit of their own, so that a burst of tweets
evicts no article. And an evicted row is not read back, since that would slow the serial stage.
"""

from collections.abc import Iterable

from agents.core import labels
from agents.core.index import LabelIndex
from agents.core.retention import Retention
from agents.core.stories import Kind


class RetainedKeys:
    def __init__(self, articles: int, tweets: int) -> None:
        self._kinds = {"article": Retention(articles), "tweet": Retention(tweets)}
        self._labels = LabelIndex()

    def put(self, key: str, kind: Kind, backfill: bool, names: Iterable[str] = ()) -> None:
        """Note that a row was written. `names` are the labels by which a removal finds it."""
        self._kinds["tweet" if kind == "article" else "article"].discard(key)
        self._kinds[kind].touch(key, backfill)
        self._labels.change(key, names)

    def discard(self, key: str) -> None:
        self._labels.put(key, ())
        for retention in self._kinds.values():
            retention.discard(key)

    def overflow(self) -> list[str]:
        """The keys that no longer fit. The caller must delete their rows and `discard` them."""
        return self._kinds["article"].expired() + self._kinds["tweet"].expired()

    def reached_by(self, what: labels.Removal) -> list[str]:
        return sorted(self._labels.keys(labels.target(what)))
