"""Merges stories that turn out to be one event, and splits a story that turns out to be two."""

from itertools import islice

from agents.core.documents import Document
from agents.core.identity import stable_id
from agents.core.stories import Kind, Story
from agents.stories.copies import page_signatures
from agents.stories.splitting import MIN_PART, events_in, may_hold_two
from agents.stories.store import StoryStore

LINKING_TWEETS = 20  # that a new article looks at
REVIEW_GROWTH = 1.3
REVIEWED = 40  # of a story's latest articles


class Regrouping:
    def __init__(self, store: StoryStore) -> None:
        self._store = store

    def merge_duplicate(self, story: Story) -> Story:
        """Merge the story with the one most like it, if they are one. Gives the survivor."""
        store = self._store
        for twin in self._same_event(story, story.kind)[:1]:
            if not story.pinned and twin.backfill == story.backfill:
                ended, story = sorted((story, twin), key=lambda s: (s.articles, s.tweets, -s.first, s.id))
                store.merge(ended, story)
        return story

    def split_if_two(self, story: Story) -> None:
        """Each time a story has grown by a part of its size, split off any second event."""
        store, entries = self._store, self._store.archive.entries
        if story.pinned or story.articles < max(2 * MIN_PART, story.reviewed * REVIEW_GROWTH):
            return
        story.reviewed = story.articles
        store.catalog.save(story)
        members = store.archive.members(story.id)
        articles = (key for key in members if entries[key].keys and not entries[key].original)
        keys = list(islice(articles, REVIEWED))[::-1]
        reviewed = [entries[key] for key in keys]
        if not may_hold_two(reviewed):
            return
        profiles = [store.profile(store.archive[key]) for key in keys]
        if parts := events_in(profiles, reviewed, store.corpus.frequencies["article"]):
            leaving = [keys[i] for i in parts[1]]
            name = stable_id("split", story.id, leaving[0])
            links = page_signatures([store.archive[key].document.url for key in leaving], "link")
            tweets = store.archive.find(*links)
            leaving += [key for key in tweets if entries[key].story == story.id and not entries[key].original]
            new_story = store.story_for(name, store.archive[leaving[0]].document)
            new_story.split_from, new_story.reviewed = story.id, len(parts[1])
            store.move(leaving, new_story)
            story.reviewed = story.articles
            store.catalog.save(story)

    def gather_tweets(self, story: Story, article: Document) -> None:
        """Tweets often come first, so merge in the stories of those that link to the article or match it."""
        store = self._store
        keys = store.archive.find(*page_signatures([article.url], "link"), limit=LINKING_TWEETS)
        names = [store.archive.entries[key].story for key in keys]
        if not story.pinned:
            names += [twin.id for twin in self._same_event(story, "tweet")]
        for name in dict.fromkeys(names):
            other = store.catalog.get(name)
            if (
                other
                and other.kind == "tweet"
                and not other.pinned
                and (other.backfill or not story.backfill)
            ):
                store.merge(other, story)

    def _same_event(self, story: Story, among: Kind) -> list[Story]:
        store = self._store
        profile = store.clusters.profile(story)
        ranked = store.clusters.ranked(profile, among, besides=story.id) if profile else []
        found = (store.catalog.get(name) for odds, name in ranked if odds > 0)
        return [
            twin
            for twin in found
            if twin and not twin.pinned and story.id != twin.split_from and twin.id != story.split_from
        ]
