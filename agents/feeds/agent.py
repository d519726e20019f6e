from agents.feeds.tables import FEEDS
from agents.records.corrections import AddFeed, RemoveFeed
from agents.records.events import Corrected
from agents.setting import CommonConfig
from stream.agent import Agent, Context


class FeedsAgent(Agent[Corrected]):
    """Only keeps the list. Polling is I/O, so it happens outside the agents."""

    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._feeds = context.table(FEEDS)

    def process(self, record: Corrected) -> None:
        match record.correction:
            case AddFeed() as feed:
                self._feeds[feed.url] = feed
            case RemoveFeed(url=url):
                self._feeds.pop(url, None)
