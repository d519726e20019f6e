"""Merges stories that turn out to be one event, and splits a story that turns out to be two."""

from statistics import fmean

from agents.core.documents import Document
from agents.core.identity import DocRef, stable_id
from agents.core.stories import Kind, Story
from agents.stories.copies import page_signatures
from agents.stories.languages import MERGE, links_of
from agents.stories.profile import Profile
from agents.stories.splitting import MIN_PART, events_in, may_hold_two
from agents.stories.store import StoryStore
from agents.stories.tweet_matching import TweetMatcher
from agents.text.likeness import cosine
from stream.codec import encode
from stream.task import MAX_STORED_BYTES

LINKING_TWEETS = 20  # that a new article looks at
REVIEW_GROWTH = 1.3
REVIEWED = 40  # of a story's latest articles
# A document that changes story is stored again and sent to each analysis, which takes several times the
# bytes of its row. Past the engine's limit, the document that caused the change would be rejected.
MAX_MOVED_BYTES = MAX_STORED_BYTES // 10
SAMPLED_ROWS = 20  # enough to tell that a story is far too large to move, without reading it all


class Regrouping:
    """The merges and splits that one new document causes. Any that would move too much are left out."""

    def __init__(self, store: StoryStore) -> None:
        self._store, self._bytes_left = store, MAX_MOVED_BYTES

    def merge_duplicate(self, story: Story, lang: str) -> Story:
        """Merge the story with the one most like it in a language, if they are one. Gives the survivor."""
        return story if story.pinned else self._merge(story, self._same_event(story, story.kind, lang))

    def merge_languages(self, story: Story, article: Document) -> Story:
        """The same for a story in other languages, which the first articles of each were too few to show."""
        ours = self._store.clusters.profiles(story)
        links = links_of(self._store, article, ours[article.lang]) if article.lang in ours else []
        twins = (link.story for link in links if link.score > MERGE and _may_merge(story, link.story))
        return self._merge(
            story, [t for t in twins if ours.keys().isdisjoint(self._store.clusters.profiles(t))]
        )

    def _merge(self, story: Story, twins: list[Story]) -> Story:
        store = self._store
        for twin in twins[:1]:
            if not story.pinned and twin.backfill == story.backfill:
                ended, survivor = sorted((story, twin), key=lambda s: (s.articles, s.tweets, -s.first, s.id))
                if self._reserve(list(store.archive.members(ended.id))):
                    store.merge(ended, survivor)
                    return survivor
        return story

    def split_if_two(self, story: Story, lang: str) -> None:
        """Each time a story has grown by a part of its size, split off any second event.

        Words tell events apart only within a language, so the articles of one decide.
        """
        store, entries = self._store, self._store.archive.entries
        if story.pinned or story.articles < max(2 * MIN_PART, story.reviewed * REVIEW_GROWTH):
            return
        story.reviewed = story.articles
        store.catalog.save(story)
        members = store.archive.members(story.id)
        articles = [key for key in members if entries[key].keys and not entries[key].original]
        keys = [key for key in articles if store.archive.language(key) == lang][:REVIEWED][::-1]
        reviewed = [entries[key] for key in keys]
        if not may_hold_two(reviewed):
            return
        profiles = [store.article_profile(key) for key in keys]
        if parts := events_in(profiles, reviewed, store.corpus.frequencies["article"]):
            leaving = [keys[i] for i in parts[1]]
            name = stable_id("split", story.id, leaving[0])
            others = [key for key in articles if store.archive.language(key) != lang][:REVIEWED][::-1]
            leaving += self._followers(
                others, [profiles[i] for i in parts[0]], [profiles[i] for i in parts[1]]
            )
            links = page_signatures([store.archive[key].document.url for key in leaving], "link")
            tweets = store.archive.find(*links)
            leaving += [key for key in tweets if entries[key].story == story.id and not entries[key].original]
            copies = [copy for key in leaving for copy in store.copies_of(DocRef.from_key(key))]
            if not self._reserve(leaving + copies):
                return
            new_story = store.story_for(name, store.archive[leaving[0]].document)
            new_story.split_from, new_story.reviewed = story.id, len(parts[1])
            store.move(leaving, new_story)
            story.reviewed = story.articles
            store.catalog.save(story)

    def gather_tweets(self, story: Story, article: Document, tweets: TweetMatcher) -> None:
        """Tweets often come first, so merge in the stories of those that link to the article or match it."""
        store = self._store
        keys = store.archive.find(*page_signatures([article.url], "link"), limit=LINKING_TWEETS)
        names = [store.archive.entries[key].story for key in keys]
        if not story.pinned:
            names += [
                twin.id for twin in self._same_event(story, "tweet", article.lang) if tweets.would_join(twin)
            ]
        for name in dict.fromkeys(names):
            other = store.catalog.get(name)
            if (
                other
                and other.kind == "tweet"
                and not other.pinned
                and (other.backfill or not story.backfill)
                and self._reserve(list(store.archive.members(other.id)))
            ):
                store.merge(other, story)

    def _reserve(self, keys: list[str]) -> bool:
        """Say whether these documents may move, and if so count their bytes against the limit."""
        size = 0
        for read, key in enumerate(keys, 1):
            size += len(encode(self._store.archive[key]))
            if read >= min(SAMPLED_ROWS, len(keys)) and size * len(keys) / read > self._bytes_left:
                return False
        self._bytes_left -= size
        return True

    def _same_event(self, story: Story, among: Kind, lang: str) -> list[Story]:
        store = self._store
        profile = store.clusters.profiles(story).get(lang)
        ranked = store.clusters.ranked(profile, among, besides=story.id) if profile else []
        found = (store.catalog.get(name) for odds, name in ranked if odds > 0)
        return [twin for twin in found if twin and _may_merge(story, twin)]

    def _followers(self, others: list[str], staying: list[Profile], leaving: list[Profile]) -> list[str]:
        """The articles in other languages that are nearer to the part that leaves a story."""

        def nearness(key: str, part: list[Profile]) -> float:
            return fmean(cosine(self._store.archive[key].document.vector, each.vector) for each in part)

        return [key for key in others if nearness(key, leaving) > nearness(key, staying)]


def _may_merge(story: Story, twin: Story) -> bool:
    return not twin.pinned and story.id != twin.split_from and twin.id != story.split_from
