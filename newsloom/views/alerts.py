"""Stored alerts, filtered."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from agents.alerts.audience import is_public, is_the_storys_own
from agents.alerts.tables import ALERTS, StoredAlert
from agents.records.alerts import Alert
from newsloom.views import stories
from stream.view import View


@dataclass(frozen=True, kw_only=True)
class AlertFilter:
    kinds: tuple[str, ...] = ()
    story: str | None = None
    watch: str | None = None
    min_score: float = 0.0

    def passes(self, alert: Alert) -> bool:
        """All but the story, which takes a look-up."""
        return (
            alert.score >= self.min_score
            and (not self.kinds or alert.kind in self.kinds)
            and self.watch in (None, alert.watch)
            and (is_the_storys_own(alert) if self.story and not self.watch else is_public(alert))
        )


class AlertReader:
    """Reads each alert once, in the order raised. `cursor` says how far it has come."""

    def __init__(self, view: View, wanted: AlertFilter | None = None, cursor: int = 0) -> None:
        self._view, self._wanted, self.cursor = view, wanted or AlertFilter(), cursor

    def read(self) -> Iterator[StoredAlert]:
        """The alerts after the cursor. A story's include those of the stories merged into it."""
        survivor = cache(lambda story: story and stories.resolve(self._view, story))
        wanted = self._wanted
        while page := self._view.since(ALERTS, self.cursor):
            for cursor, _, stored in page:
                self.cursor = cursor
                if wanted.passes(stored.alert) and (
                    wanted.story is None or survivor(stored.alert.story) == survivor(wanted.story)
                ):
                    yield stored
