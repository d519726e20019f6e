from agents.records.corrections import AddFeed
from stream.tables import Table

FEEDS: Table[AddFeed] = Table("feeds.feeds", AddFeed)  # by URL
