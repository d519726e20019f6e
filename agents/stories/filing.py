"""Decides where a document belongs, and which stories have turned out to be one."""

from itertools import islice

from msgspec import structs

from agents.records.documents import Document
from agents.records.identity import DocRef, stable_id
from agents.stories.archive import version_of
from agents.stories.boilerplate import boilerplate_of, scoped_sentences
from agents.stories.copies import original_of, page_marks
from agents.stories.headlines import headline_of
from agents.stories.newsroom import Newsroom
from agents.stories.profile import Profile, profile_of, reading_of
from agents.stories.splitting import MIN_PART, events_in, may_hold_two
from agents.stories.tables import Kind, Retained, Story

LINKING_TWEETS = 20  # that a new article looks at
REVIEW_GROWTH, REVIEWED = 1.3, 40
RIVAL_ODDS = -2.0  # a second story that fits a document this well may be the same story as the first


def founded_id(document: DocRef) -> str:
    """The id of the story that a document begins."""
    return stable_id(document.key)


class Filing:
    def __init__(self, room: Newsroom) -> None:
        self._room = room

    def file(self, document: Document, moved_to: str | None = None) -> None:
        """A document that is not retained. `moved_to` is the story that a correction gave it."""
        room = self._room
        row, scoped = self._examine(document)
        name = moved_to or document.story
        if moved_to:
            row.duplicate_of = None
        profile, ranked = None, []
        if not row.duplicate_of:
            profile = self._count(row, scoped)
            if not name and not (linked := self._linked(document)):
                ranked = self._ranked(profile, document.kind)
                row.story = ranked[0][1] if ranked and ranked[0][0] > 0 else founded_id(document.ref)
            elif not name:
                row.story = linked
        story = room.story_for(name or row.story, document)
        story.pinned |= bool(name)
        room.add(row, story, profile)
        room.announce(row, story)
        if room.shapes(row, story):
            if sum(odds > RIVAL_ODDS for odds, _ in ranked) > 1:
                story = self._merge_twin(story)
            if document.kind == "article" and (story.backfill or not document.backfill):
                self._gather_tweets(story, document)
                self._review(story)

    def edit(self, document: Document) -> None:
        """A document that is retained: it keeps its story and its date, and counts once."""
        room, key = self._room, document.ref.key
        card = room.archive.cards[key]
        stale = document.arrived < card.arrived or (document.backfill and not card.backfill)
        if stale or version_of(document) == card.version or document.kind != card.kind:
            return
        before = room.archive[key]
        if before.document.dated and not document.dated:
            document = structs.replace(document, time=before.document.time, dated=True)
        room.corpus.remove(key)
        row, scoped = self._examine(document)
        row.duplicate_of = before.duplicate_of if row.duplicate_of else None
        profile = None if row.duplicate_of else self._count(row, scoped)
        story = room.catalog.get(before.story)
        if story is None or row.duplicate_of != before.duplicate_of:
            if story:
                room.catalog.count(story, before, -1)
            story = story or room.story_for(before.story, document)
            room.add(row, story, profile)
        else:
            row.story, row.subject = story.id, document.subject or before.subject
            room.store(row, profile)
            if room.shapes(row, story):
                if profile and story.articles + story.tweets * (story.kind == "tweet") == 1:
                    room.clusters.remove(story.id)
                    room.clusters.grow(story, profile)
                room.retitle(story, [headline_of(row)])
                room.catalog.save(story)
        room.announce(row, story, edit=True)

    def _examine(self, document: Document) -> tuple[Retained, list[int]]:
        """Its row, with the story of its original if it is a copy; and its sentences' fingerprints."""
        room = self._room
        scoped = scoped_sentences(document, room.catalog.voice(document))
        boilerplate = boilerplate_of(document, scoped, room.corpus)
        row = Retained(document=document, story="", subject=None, duplicate_of=None, boilerplate=boilerplate)
        original = original_of(document, boilerplate, room.archive)
        if original and original.duplicate_of != document.ref:
            row.story, row.duplicate_of = original.story, original.duplicate_of or original.document.ref
            # What a copy shares with its original is repeated, but is furniture only if it was so there.
            theirs = reading_of(original.document).sentences
            news = set(theirs) - {theirs[i] for i in original.boilerplate}
            row.boilerplate = [i for i in boilerplate if reading_of(document).sentences[i] not in news]
        return row, scoped

    def _count(self, row: Retained, scoped: list[int]) -> Profile:
        """Add a document to the corpus, and give its profile."""
        document, corpus = row.document, self._room.corpus
        profile = profile_of(document, row.boilerplate)
        corpus.add(document.ref.key, document.kind, document.lang, profile.terms, scoped, document.backfill)
        return profile.trimmed(corpus.frequencies[document.kind])

    def _linked(self, document: Document) -> str | None:
        """The story of the article that a tweet points to, or else of a tweet with the same link."""
        archive = self._room.archive
        if document.kind == "tweet":
            for mark in page_marks(document.links, "page") + page_marks(document.links, "link"):
                for key in archive.marked(mark):
                    return archive.cards[key].story
        return None

    def _ranked(self, profile: Profile, kind: Kind) -> list[tuple[float, str]]:
        clusters = self._room.clusters
        ranked = clusters.ranked(profile, "article", closed_too=kind == "tweet")
        if kind == "tweet" and not (ranked and ranked[0][0] > 0):
            return clusters.ranked(profile, "tweet")
        return ranked

    def _merge_twin(self, story: Story) -> Story:
        """Merge the story with the one most like it, if they are one. Gives the survivor."""
        room = self._room
        for twin in self._twins(story, story.kind)[:1]:
            if not story.pinned and twin.backfill == story.backfill:
                ended, story = sorted((story, twin), key=lambda s: (s.articles, s.tweets, -s.first, s.id))
                room.merge(ended, story)
        return story

    def _review(self, story: Story) -> None:
        """Each time a story has grown by a part of its size, split off any second event."""
        room, cards = self._room, self._room.archive.cards
        if story.pinned or story.articles < max(2 * MIN_PART, story.reviewed * REVIEW_GROWTH):
            return
        story.reviewed = story.articles
        room.catalog.save(story)
        members = room.archive.members(story.id)
        keys = list(islice((key for key in members if cards[key].keys and not cards[key].copy), REVIEWED))[
            ::-1
        ]
        reviewed = [cards[key] for key in keys]
        if not may_hold_two(reviewed):
            return
        profiles = [room.profile(room.archive[key]) for key in keys]
        if parts := events_in(profiles, reviewed, room.corpus.frequencies["article"]):
            leaving = [keys[i] for i in parts[1]]
            name = stable_id("split", story.id, leaving[0])
            links = page_marks([room.archive[key].document.url for key in leaving], "link")
            tweets = [key for link in links for key in room.archive.marked(link)]
            leaving += [key for key in tweets if cards[key].story == story.id and not cards[key].copy]
            offshoot = room.story_for(name, room.archive[leaving[0]].document)
            offshoot.split_from, offshoot.reviewed = story.id, len(parts[1])
            room.move(leaving, offshoot)
            story.reviewed = story.articles
            room.catalog.save(story)

    def _gather_tweets(self, story: Story, article: Document) -> None:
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
