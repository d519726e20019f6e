"""The retained stories: their rows, their counts, and the ids that lead to them."""

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.identity import UNKNOWN_SOURCE, TweetIds
from agents.core.mentions import Mentions, Removal, mentions_of, source_mention
from agents.core.retention import Retention
from agents.core.settings import CommonConfig
from agents.core.stories import ALIASES, STORIES, DocumentRow, Headline, Outlet, Story
from agents.stories.addresses import PublisherNames
from agents.stories.tables import KINDS, LISTING, LISTING_ROWS, PUBLISHERS, Listed
from stream.agent import Context
from stream.topics import partition_of

MAX_SOURCES = 250  # that one story's row names and counts
ALIASES_PER_STORY = 5
SITES_PER_STORY = 5


class Catalog:
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._rows, self._listing = context.table(STORIES), context.table(LISTING)
        self._aliases = context.table(ALIASES, ALIASES_PER_STORY * config.retain_stories)
        self._publishers = context.table(PUBLISHERS)
        self._named = dict(self._publishers.scan())
        self._names = PublisherNames(context, SITES_PER_STORY * config.retain_stories)
        # Counted apart, or a burst of tweets would push out every story of articles.
        self._retention = {kind: Retention(config.retain_stories) for kind in KINDS}
        self._mentions = Mentions()
        for _, story in self._rows.scan():
            self._index(story)

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def get(self, name: str) -> Story | None:
        return self._rows.get(self.resolve(name))

    def resolve(self, name: str) -> str:
        """The id that a story has now."""
        while name in self._aliases:
            name = self._aliases[name]
        return name

    def alias(self, name: str, story: str) -> None:
        self._aliases[name] = story

    def mentioning(self, what: Removal) -> list[Story]:
        """The stories that count such a source, or have a headline from such a document, retained or not."""
        return [self._rows[name] for name in self._mentions.keys(what)]

    def save(self, story: Story) -> None:
        self._unindex(story.id)
        self._index(story)
        self._rows[story.id] = story
        place = _listing_key(story.id)
        listed = self._listing.get(place, {})
        listed[story.id] = Listed(story.last, story.articles, story.tweets)
        self._listing[place] = listed

    def remove(self, name: str) -> None:
        self._unindex(name)
        self._mentions.discard(name)
        del self._rows[name]
        listed = self._listing.pop(_listing_key(name))
        del listed[name]
        if listed:
            self._listing[_listing_key(name)] = listed

    def expire(self) -> list[str]:
        expired = [name for retention in self._retention.values() for name in retention.expired()]
        for name in expired:
            self.remove(name)
        return expired

    def voice(self, document: Document, story: Story | None = None) -> str:
        """Within a story a source has one voice, even if its articles come from several sites."""
        source = document.ref.source
        if source == UNKNOWN_SOURCE:
            return document.ref.key
        if source in self._named or document.kind == "tweet":
            return self._named.get(source, source)
        outlet = story and story.sources.get(source)
        return outlet.publisher if outlet else self._names.of(source, document.url)

    def name_publisher(self, name: str, sources: tuple[str, ...]) -> None:
        for source in sources:
            self._publishers[source] = self._named[source] = name
            for story in self.mentioning(Forget(source=source)):
                if source in story.sources:
                    self.count_voices(story)
                    self.save(story)

    def count(self, story: Story, row: DocumentRow, change: int) -> None:
        """Count a document into a story (1) or out of it (-1)."""
        document, source = row.document, row.document.ref.source
        if document.kind == "tweet":
            story.tweets += change
            story.reposts += change if row.duplicate_of else 0
        elif row.duplicate_of:
            story.reprints += change
        else:
            story.articles += change
            if source == UNKNOWN_SOURCE:
                story.unsourced += change
            else:
                _count_source(story, source, Outlet(change, self._names.of(source, document.url)))
            self.count_voices(story)

    def add_up(self, story: Story, other: Story) -> None:
        story.articles += other.articles
        story.reprints += other.reprints
        story.tweets += other.tweets
        story.reposts += other.reposts
        story.unsourced += other.unsourced
        for source, outlet in other.sources.items():
            _count_source(story, source, outlet)
        self.count_voices(story)

    def count_voices(self, story: Story) -> None:
        voices = {self._named.get(source, outlet.publisher) for source, outlet in story.sources.items()}
        story.voices = len(voices) + story.unsourced

    def _index(self, story: Story) -> None:
        self._retention[story.kind].touch(story.id, story.backfill)
        quoted = [name for headline in story.headlines for name in headline_mentions(story, headline)]
        self._mentions.put(story.id, quoted + [source_mention(source) for source in story.sources])

    def _unindex(self, name: str) -> None:
        for retention in self._retention.values():
            retention.discard(name)


def headline_mentions(story: Story, headline: Headline) -> list[str]:
    # Release 0.1.0 did not record which headlines are tweets.
    return mentions_of(headline.document, headline.post or (TweetIds() if story.kind == "tweet" else None))


def cover(story: Story, first: int, last: int, dated: bool) -> None:
    """Widen a story's span of time. Times of arrival count only until it has a real date."""
    if dated == story.dated:
        story.first, story.last = min(story.first, first), max(story.last, last)
    elif dated:
        story.first, story.last, story.dated = first, last, True


def _count_source(story: Story, source: str, change: Outlet) -> None:
    if outlet := story.sources.get(source):
        outlet.articles += change.articles
        if outlet.articles <= 0:
            del story.sources[source]
    elif change.articles > 0 and len(story.sources) < MAX_SOURCES:
        story.sources[source] = change


def _listing_key(story: str) -> str:
    return str(partition_of(story, LISTING_ROWS))
