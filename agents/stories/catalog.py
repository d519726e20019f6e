"""The retained stories: their rows, their counts, and the ids that lead to them."""

from agents.core import labels
from agents.core.corrections import Forget, NamePublisher
from agents.core.documents import Document
from agents.core.identity import UNKNOWN_SOURCE, TweetIds
from agents.core.labels import Removal
from agents.core.settings import CommonConfig
from agents.core.sources import (
    ATTRIBUTES,
    MAX_DESCRIBED,
    OWNER,
    PUBLISHERS,
    SourceAttributes,
    owner_of,
    source_key,
)
from agents.core.stories import ALIASES, STORIES, DocumentRow, Headline, Outlet, Story
from agents.stories.addresses import PublisherNames
from agents.stories.retained import RetainedKeys
from agents.stories.tables import LISTING, LISTING_ROWS, Listed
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
        self._attributes = context.table(ATTRIBUTES, MAX_DESCRIBED)
        self._names = PublisherNames(context, SITES_PER_STORY * config.retain_stories)
        self._retained = RetainedKeys(config.retain_stories, config.retain_stories)
        for _, story in self._rows.scan():
            self._index(story)

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def get(self, name: str) -> Story | None:
        return self._rows.get(self.resolve(name))

    def resolve(self, name: str) -> str:
        """The id that a story has now, after any merges."""
        while name in self._aliases:
            name = self._aliases[name]
        return name

    def alias(self, name: str, story: str) -> None:
        self._aliases[name] = story

    def reached_by(self, what: Removal) -> list[Story]:
        """The stories that count a source, or quote a headline, that the removal covers."""
        return [self._rows[name] for name in self._retained.reached_by(what)]

    def save(self, story: Story) -> None:
        self._index(story)
        self._rows[story.id] = story
        place = _listing_key(story.id)
        listed = self._listing.get(place, {})
        listed[story.id] = Listed(story.last, story.articles, story.tweets)
        self._listing[place] = listed

    def remove(self, name: str) -> None:
        self._retained.discard(name)
        del self._rows[name]
        listed = self._listing.pop(_listing_key(name))
        del listed[name]
        if listed:
            self._listing[_listing_key(name)] = listed

    def expire(self) -> list[str]:
        expired = self._retained.overflow()
        for name in expired:
            self.remove(name)
        return expired

    def voice(self, document: Document, story: Story | None = None) -> str:
        """A document's publisher. Within a story a source has one, even if it uses several sites."""
        source = document.ref.source
        if source == UNKNOWN_SOURCE:
            return document.ref.key
        if (given := self._given_voice(source)) or document.kind == "tweet":
            return given or source
        outlet = story and story.sources.get(source)
        return outlet.publisher if outlet else self._names.of(source, document.url)

    def name_publisher(self, name: str, sources: tuple[str, ...]) -> None:
        for source in sources:
            self._publishers[source] = self._named[source] = name
            for story in self.reached_by(Forget(source=source)):
                if source in story.sources:
                    self.count_voices(story)
                    self.save(story)

    def describe(self, sources: dict[str, dict[str, str]]) -> list[NamePublisher]:
        """Store sources' attributes. Gives the new voice of each source whose owner has changed."""
        given = {source_key(name): SourceAttributes(name, row) for name, row in sources.items()}
        rows = (*given.values(), *(row for _, row in self._attributes.scan()))
        stories = list(self._rows.scan()) if any(OWNER in row.attributes for row in rows) else []
        publishers = {source: o.publisher for _, story in stories for source, o in story.sources.items()}
        before = {source: self._given_voice(source) for source in publishers}
        for key, row in given.items():
            if row.attributes:
                self._attributes[key] = row
            else:
                self._attributes.pop(key, None)
        changed = {source for source in publishers if self._given_voice(source) != before[source]}
        for _, story in stories:
            if not changed.isdisjoint(story.sources):
                self.count_voices(story)
                self.save(story)
        return [NamePublisher(self._given_voice(s) or publishers[s], (s,)) for s in sorted(changed)]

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
                story.unsourced += 0 if row.translation else change
            else:
                publisher = self._names.of(source, document.url)
                _count_source(story, source, Outlet(change, publisher, change * row.translation))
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
        own = ((source, each) for source, each in story.sources.items() if each.articles > each.translations)
        voices = {self._given_voice(source) or outlet.publisher for source, outlet in own}
        story.voices = len(voices) + story.unsourced or min(story.articles, 1)

    def _given_voice(self, source: str) -> str | None:
        """The publisher that a user named, or else the owner in their source list."""
        return self._named.get(source) or owner_of(self._attributes, source)

    def _index(self, story: Story) -> None:
        names = [name for headline in story.headlines for name in headline_labels(story, headline)]
        names += map(labels.source, story.sources)
        self._retained.put(story.id, story.kind, story.backfill, names)


def headline_labels(story: Story, headline: Headline) -> list[str]:
    # Release 0.1.0 did not record which headlines are tweets.
    return labels.document(
        headline.document, headline.tweet or (TweetIds() if story.kind == "tweet" else None)
    )


def extend_time_span(story: Story, first: int, last: int, dated: bool) -> None:
    """Widen a story's span of time. Times of arrival count only until it has a real date."""
    if dated == story.dated:
        story.first, story.last = min(story.first, first), max(story.last, last)
    elif dated:
        story.first, story.last, story.dated = first, last, True


def _count_source(story: Story, source: str, change: Outlet) -> None:
    if outlet := story.sources.get(source):
        outlet.articles += change.articles
        outlet.translations += change.translations
        if outlet.articles <= 0:
            del story.sources[source]
    elif change.articles > 0 and len(story.sources) < MAX_SOURCES:
        story.sources[source] = change


def _listing_key(story: str) -> str:
    return str(partition_of(story, LISTING_ROWS))
