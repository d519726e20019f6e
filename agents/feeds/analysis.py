"""Keeps the list of feeds. Polling them is I/O, so it happens outside the agents."""

from agents.core.agent import AnalysisAgent
from agents.core.analysis import Analysis, single_partition
from agents.core.corrections import AddFeed, RemoveFeed
from agents.core.events import (
    Corrected,
    Event,
)
from agents.core.tables import Table

FEEDS: Table[AddFeed] = Table("feeds.feeds", AddFeed)  # by URL
ADDED: Table[float] = Table("feeds.added", float)  # when each was last added, which revives a dead one


class FeedsAgent(AnalysisAgent):
    def on_correction(self, event: Corrected) -> None:
        match event.correction:
            case AddFeed() as feed:
                self.table(FEEDS)[feed.url] = feed
                self.table(ADDED)[feed.url] = event.arrived
            case RemoveFeed(url=url):
                self.table(FEEDS).discard(url)
                self.table(ADDED).discard(url)


def select(event: Event) -> Event | None:
    return (
        event if isinstance(event, Corrected) and isinstance(event.correction, AddFeed | RemoveFeed) else None
    )


FEEDS_ANALYSIS = Analysis(
    name="feeds", agent=FeedsAgent, key=single_partition, select=select, kinds=(), tables=[FEEDS, ADDED]
)
