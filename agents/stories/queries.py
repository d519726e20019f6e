"""Stories and their articles, without the analyses' fields."""

from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from agents.core.identity import DocRef, iso_time
from agents.core.languages import language_for_reader
from agents.core.query import build
from agents.core.settings import CommonConfig
from agents.core.state import DOCUMENTS, ArticleLink, State, headline
from agents.core.stories import STORIES, Story
from agents.stories.names import key_entities
from agents.stories.tables import ENTRIES, LISTING
from agents.text.name_spans import without_title
from stream.tables import READ_CHUNK

Order = Literal["activity", "size"]


class SourceCount(Struct):
    source: str
    articles: int


class StoryInfo(Struct):
    id: str
    title: str
    title_from: DocRef | None  # None if a user named it
    lang: str | None  # of the title; None if a user named it
    languages: list[str]  # of its articles, or of its tweets if it has none
    subject: str | None
    entities: list[str]
    first_at: str
    last_at: str
    articles: int  # without reprints
    reprints: int
    tweets: int  # with reposts
    reposts: int
    sources: list[SourceCount]  # the busiest first
    voices: int  # independent publishers
    pinned: bool


class StoryArticle(ArticleLink):
    published_at: str
    duplicate_of: DocRef | None


def ranked(
    state: State, order: Order = "activity", since: int | None = None, min_articles: int = 0
) -> list[str]:
    """The ids of the stories with a document from `since` on: the latest, or the largest, first."""
    listed = [
        ((s.last, s.articles, s.tweets) if order == "activity" else (s.articles, s.tweets, s.last), story_id)
        for _, entries in state.view.rows(LISTING)
        for story_id, s in entries.items()
        if s.articles >= min_articles and (since is None or s.last >= since)
    ]
    return [story_id for _, story_id in sorted(listed, reverse=True)]


def infos(state: State, story_ids: list[str]) -> list[StoryInfo]:
    return [info(row, state.settings) for row in state.view.many(STORIES, story_ids).values()]


def info(story: Story, config: CommonConfig) -> StoryInfo:
    lang = language_for_reader(story.languages, config)
    story = replace(story, headlines=sorted(story.headlines, key=lambda headline: headline.lang != lang))
    sources = [SourceCount(source, outlet.articles) for source, outlet in story.sources.items()]
    sources.sort(key=lambda count: (-count.articles, count.source))
    times = {"first_at": iso_time(story.first), "last_at": iso_time(story.last)}
    languages = {"lang": None if story.name else lang or None, "languages": sorted(story.languages)}
    entities = list(dict.fromkeys(map(without_title, key_entities(story))))
    return build(StoryInfo, story, entities=entities, sources=sources, **times, **languages)


def latest_articles(state: State, story_id: str, limit: int) -> list[StoryArticle]:
    """The articles last added to a story, reprints too, in event time."""
    keys, found = state.latest_keys(story_id), list[str]()
    while len(found) < limit and (chunk := list(islice(keys, READ_CHUNK))):
        found += [key for key, entry in state.view.many(ENTRIES, chunk).items() if entry.kind == "article"]
    rows = sorted(state.documents(found[:limit][::-1]).values(), key=lambda row: row.document.time)
    return [
        StoryArticle(d.ref.source, d.ref.id, headline(d), d.url, iso_time(d.time), row.duplicate_of)
        for row in rows
        for d in [row.document]
    ]


def newest_keys(state: State, story_id: str | None = None, kind: str | None = None) -> list[str]:
    """The keys of a story's documents, the latest published first, or of all, the last written first."""
    keys = (state.document_keys(story_id) if story_id else state.view.keys(DOCUMENTS))[::-1]
    if not (story_id or kind):
        return keys
    entries = {
        key: entry for key, entry in state.view.many(ENTRIES, keys).items() if kind in (None, entry.kind)
    }
    return sorted(entries, key=lambda key: -entries[key].time) if story_id else list(entries)
