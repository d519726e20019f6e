"""Second thoughts: stories that turn out to be one, and a story that turns out to be two."""

from itertools import islice

from agents.core.documents import Document
from agents.core.identity import stable_id
from agents.core.stories import Kind, Story
from agents.stories.copies import page_marks
from agents.stories.newsroom import Newsroom
from agents.stories.splitting import MIN_PART, events_in, may_hold_two

LINKING_TWEETS = 20  # that a new article looks at
REVIEW_GROWTH = 1.3
REVIEWED = 40  # of a story's latest articles


class Regrouping:
    def __init__(self, room: Newsroom) -> None:
        self._room = room

    def merge_twin(self, story: Story) -> Story:
        """Merge the story with the one most like it, if they are one. Gives the survivor."""
        room = self._room
        for twin in self._twins(story, story.kind)[:1]:
            if not story.pinned and twin.backfill == story.backfill:
                ended, story = sorted((story, twin), key=lambda s: (s.articles, s.tweets, -s.first, s.id))
                room.merge(ended, story)
        return story

    def split_if_two(self, story: Story) -> None:
        """Each time a story has grown by a part of its size, split off any second event."""
        room, cards = self._room, self._room.archive.cards
        if story.pinned or story.articles < max(2 * MIN_PART, story.reviewed * REVIEW_GROWTH):
            return
        story.reviewed = story.articles
        room.catalog.save(story)
        members = room.archive.members(story.id)
        articles = (key for key in members if cards[key].keys and not cards[key].original)
        keys = list(islice(articles, REVIEWED))[::-1]
        reviewed = [cards[key] for key in keys]
        if not may_hold_two(reviewed):
            return
        profiles = [room.profile(room.archive[key]) for key in keys]
        if parts := events_in(profiles, reviewed, room.corpus.frequencies["article"]):
            leaving = [keys[i] for i in parts[1]]
            name = stable_id("split", story.id, leaving[0])
            links = page_marks([room.archive[key].document.url for key in leaving], "link")
            tweets = [key for link in links for key in room.archive.marked(link)]
            leaving += [key for key in tweets if cards[key].story == story.id and not cards[key].original]
            offshoot = room.story_for(name, room.archive[leaving[0]].document)
            offshoot.split_from, offshoot.reviewed = story.id, len(parts[1])
            room.move(leaving, offshoot)
            story.reviewed = story.articles
            room.catalog.save(story)

    def gather_tweets(self, story: Story, article: Document) -> None:
        """Tweets often come first. Their stories end in that of the article they link to or speak of."""
        room = self._room
        marks = page_marks([article.url], "link")
        keys = [key for mark in marks for key in islice(room.archive.marked(mark), LINKING_TWEETS)]
        names = [room.archive.cards[key].story for key in keys]
        if not story.pinned:
            names += [twin.id for twin in self._twins(story, "tweet")]
        for name in dict.fromkeys(names):
            other = room.catalog.get(name)
            if (
                other
                and other.kind == "tweet"
                and not other.pinned
                and (other.backfill or not story.backfill)
            ):
                room.merge(other, story)

    def _twins(self, story: Story, among: Kind) -> list[Story]:
        room = self._room
        profile = room.clusters.profile(story)
        ranked = room.clusters.ranked(profile, among, besides=story.id) if profile else []
        found = (room.catalog.get(name) for odds, name in ranked if odds > 0)
        return [
            twin
            for twin in found
            if twin and not twin.pinned and story.id != twin.split_from and twin.id != story.split_from
        ]
