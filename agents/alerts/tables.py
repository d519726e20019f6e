"""The stored alerts and the mutes."""

from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct, field

from agents.core import labels
from agents.core.alerts import Alert
from agents.core.identity import TweetIds
from agents.core.tables import Table


class StoredAlert(Struct):
    alert: Alert
    arrived: float
    replayed: bool  # raised again by a rebuild: it is listed, but not delivered a second time
    tweets: dict[str, TweetIds] | None = field(default=None, name="posts")  # as in `AlertRaised`


class Muted(Struct):
    what: str
    name: str
    until: int | None  # None if it never ends

    def holds_at(self, time: float) -> bool:
        return self.until is None or time < self.until


def mute_key(what: str, name: str) -> str:
    return f"{what}\t{name.casefold()}"


def _quoted(_: str, stored: StoredAlert) -> Iterator[str]:
    alert, tweets = stored.alert, stored.tweets
    # Release 0.1.0 did not say which documents are tweets, and these kinds quote them. A migration would
    # miss the alerts that it left waiting on a topic.
    assumed = TweetIds() if tweets is None and alert.kind in ("opinion", "depth", "polarization") else None
    for document in (*alert.cites, *(evidence.document for evidence in alert.evidence)):
        yield from labels.document(document, tweets.get(document.key) if tweets else assumed)


# Keyed by the alert's id, in the order raised.
ALERTS: Table[StoredAlert] = Table(
    "alerts.alerts", StoredAlert, 0, quotes=_quoted, keep=attrgetter("retain_alerts"), backfill_first=False
)
MUTES: Table[Muted] = Table("alerts.mutes", Muted)
