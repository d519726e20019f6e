"""The stored alerts and the mutes."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec import Struct, convert, field, to_builtins

from agents.core import labels
from agents.core.alerts import Alert, Audience, Gist
from agents.core.identity import TweetIds
from agents.core.tables import Table

MAX_GISTS = 2_000


class StoredAlert(Struct):
    alert: Alert
    arrived: float
    replayed: bool  # raised again by a rebuild: it is listed, but not delivered a second time
    tweets: dict[str, TweetIds] | None = field(default=None, name="posts")  # as in `AlertRaised`
    feed: bool = True  # whether it is in the general feed, and so on the topic
    for_story: bool = True  # whether its story's subscribers get it
    told_in: list[str] = field(default_factory=list)  # stories that had had its development before


class ToldGist(Struct):
    gist: Gist
    told: Audience  # who has had its alert, or one like it
    quotes: list[str]  # the labels of the documents whose words it has fingerprints of


class Muted(Struct):
    what: str
    name: str
    until: int | None  # None if it never ends

    def holds_at(self, time: float) -> bool:
        return self.until is None or time < self.until


def mute_key(what: str, name: str) -> str:
    return f"{what}\t{name.casefold()}"


def quoted_in(stored: StoredAlert) -> Iterator[str]:
    alert, tweets = stored.alert, stored.tweets
    # Release 0.1.0 did not say which documents are tweets, and these kinds quote them. A migration would
    # miss the alerts that it left waiting on a topic.
    assumed = TweetIds() if tweets is None and alert.kind in ("opinion", "depth", "polarization") else None
    for document in (*alert.cites, *(evidence.document for evidence in alert.evidence)):
        yield from labels.document(document, tweets.get(document.key) if tweets else assumed)


def _with_audience(row: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 raised one alert for each watch, and one marked `story_only` for the story."""
    alert = row["alert"]
    watch, story_only = alert.get("watch"), alert.get("detail", {}).get("story_only", False)
    alert["watches"] = [watch] if watch else []
    return row | {"feed": not story_only, "for_story": watch in (None, alert.get("story"))}


def stored_alert(
    alert: Alert, arrived: float, replayed: bool, tweets: dict[str, TweetIds] | None
) -> StoredAlert:
    """An alert may give only `watch`, as those of release 0.1.0 did."""
    stored = StoredAlert(alert, arrived, replayed, tweets)
    is_addressed = alert.development or alert.watches
    return stored if is_addressed else convert(_with_audience(to_builtins(stored)), StoredAlert)


# Keyed by the alert's id, in the order raised.
ALERTS: Table[StoredAlert] = Table(
    "alerts.alerts",
    StoredAlert,
    0,
    (_with_audience,),
    quotes=lambda _, stored: quoted_in(stored),
    keep=attrgetter("retain_alerts"),
    backfill_first=False,
)
# Who has had an alert of each development.
TOLD: Table[Audience] = Table(
    "alerts.told",
    Audience,
    groups=lambda _, told: map(labels.story, told.stories),
    keep=attrgetter("retain_articles"),
    backfill_first=False,
)
# By the id of each alert that has a gist. Its fingerprints could be turned back into words.
GISTS: Table[ToldGist] = Table(
    "alerts.gists",
    ToldGist,
    groups=lambda _, row: [str(row.gist.subject)],
    quotes=lambda _, row: row.quotes,
    keep=MAX_GISTS,
    backfill_first=False,
)
MUTES: Table[Muted] = Table("alerts.mutes", Muted)
