"""Decides where a document belongs."""

from itertools import chain

from msgspec import structs

from agents.core.documents import Document
from agents.core.events import DocumentRemoved
from agents.core.identity import DAY, DocRef, stable_id
from agents.core.stories import DocumentRow
from agents.stories.archive import version_of
from agents.stories.boilerplate import boilerplate_of, scoped_sentences
from agents.stories.copies import early_reprints, original_of, page_marks, reposts_of
from agents.stories.feedback import carry_feedback
from agents.stories.headlines import headline_of
from agents.stories.names import key_entities
from agents.stories.newsroom import Newsroom
from agents.stories.profile import Profile, profile_of, reading_of
from agents.stories.regrouping import Regrouping
from stream.errors import Rejection

BACKFILL_REACH = 7 * DAY
SUBJECT_ODDS = 6.0  # for a tweet that was sent under a story's subject, or one of its key names
TWEET_ODDS = 1.5  # tweets on one event have fewer words in common than the headlines the model knows
RIVAL_ODDS = -1.5  # a second story that fits a document this well may be the same story as the first


def founded_id(document: DocRef) -> str:
    """The id of the story that a document begins."""
    return stable_id(document.key)


class Filing:
    def __init__(self, room: Newsroom) -> None:
        self._room, self._regrouping = room, Regrouping(room)

    def file(self, document: Document, moved_to: str | None = None) -> None:
        """A document that is not retained. `moved_to` is the story that a correction gave it."""
        room = self._room
        row, scoped = self._examine(document)
        reprints = [] if moved_to else early_reprints(document, row.boilerplate, room.archive)
        if reprints and row.duplicate_of in (None, *(reprint.document.ref for reprint in reprints)):
            self._supplant([r for r in reprints if r.story == reprints[0].story], row, scoped)
            return
        if moved_to:
            row.duplicate_of = None
        profile, ranked = None, []
        reposts = reposts_of(document, room.archive)
        if not row.duplicate_of:
            profile = self._count(row, scoped)
            name = moved_to or document.story or self._linked(document, reposts)
            ranked = [] if name else self._ranked(profile, document)
            ranked = [entry for entry in ranked if not self._disturbs(document, entry[1])]
            row.story = name or (ranked[0][1] if ranked and ranked[0][0] > 0 else founded_id(document.ref))
        story = room.story_for(row.story, document)
        story.pinned |= bool(moved_to or document.story)
        room.add(row, story, profile)
        early = [key for key in reposts if room.archive.cards[key].story == story.id]
        room.make_copies(early, row.duplicate_of or document.ref)
        room.announce(row, story)
        if room.shapes(row, story):
            if len(ranked) > 1 and ranked[0][0] > 0 and ranked[1][0] > RIVAL_ODDS:
                story = self._regrouping.merge_twin(story)
            if document.kind == "article" and (story.backfill or not document.backfill):
                self._regrouping.gather_tweets(story, document)
                self._regrouping.split_if_two(story)

    def edit(self, document: Document) -> None:
        """A document that is retained: it keeps its story, and counts once."""
        room, key = self._room, document.ref.key
        card = room.archive.cards[key]
        if document.kind != card.kind:
            raise Rejection(
                f"its source and id are already those of an earlier {card.kind}: give it another id"
            )
        stale = document.arrived < card.arrived or (document.backfill and not card.backfill)
        if stale:
            return
        before = room.archive[key]
        if (
            version_of(document) == card.version
            and document.features.keys() <= before.document.features.keys()
        ):
            return
        if before.document.dated and not document.dated:
            document = structs.replace(document, time=before.document.time, dated=True)
        room.corpus.remove(key)
        row, scoped = self._examine(document)
        row.duplicate_of = before.duplicate_of if row.duplicate_of else None
        profile = None if row.duplicate_of else self._count(row, scoped)
        story = room.story_for(before.story, document)
        if row.duplicate_of != before.duplicate_of:
            room.catalog.count(story, before, -1)
            room.add(row, story, profile)
        else:
            row.story, row.subject = story.id, document.subject or before.subject
            room.store(row, profile)
            if room.shapes(row, story):
                if profile and (story.articles or story.tweets) == 1:
                    room.clusters.remove(story.id)
                    room.clusters.grow(story, profile)
                room.retitle(story, [headline_of(row)])
            room.catalog.save(story)
        carry_feedback(room.archive, before.document, document)
        room.announce(row, story, edit=True)

    def _supplant(self, reprints: list[DocumentRow], row: DocumentRow, scoped: list[int]) -> None:
        """File an original that has come after its reprints, which share a story, and make them copies."""
        room, ref, stand_ins = self._room, row.document.ref, [reprint.document.ref for reprint in reprints]
        story, was_copy = room.story_for(reprints[0].story, row.document), row.duplicate_of is not None
        heard = structs.replace(row, story=story.id)
        row.duplicate_of = None
        room.add(row, story, self._count(row, scoped))
        for stand_in in stand_ins:
            room.corpus.remove(stand_in.key)
            room.make_copies([stand_in.key, *room.copies_of(stand_in)], ref)
        room.mend(story.id, reprints)
        # The analyses first hear it beside its reprints, so that only what they lacked can raise an alert.
        room.announce(heard, story)
        for document in (*stand_ins, ref):
            room.tell(DocumentRemoved(document, story.id, returns=True))
        for reprint in reprints:
            carry_feedback(room.archive, reprint.document, row.document)
        room.announce(row, story, moved=True, copy_changed=was_copy)
        for stand_in in stand_ins:
            room.announce(room.archive[stand_in.key], story, moved=True, copy_changed=True)

    def _examine(self, document: Document) -> tuple[DocumentRow, list[int]]:
        """Its row, with the story of its original if it is a copy; and its sentences' fingerprints."""
        room = self._room
        scoped = scoped_sentences(document, room.catalog.voice(document))
        boilerplate = boilerplate_of(document, scoped, room.corpus)
        row = DocumentRow(
            document=document, story="", subject=None, duplicate_of=None, boilerplate=boilerplate
        )
        original = original_of(document, boilerplate, room.archive)
        if original and original.duplicate_of != document.ref:
            row.story, row.duplicate_of = original.story, original.duplicate_of or original.document.ref
            # What a copy shares with its original is repeated, but is furniture only if it was so there.
            theirs = reading_of(original.document).sentences
            news = set(theirs) - {theirs[i] for i in original.boilerplate}
            row.boilerplate = [i for i in boilerplate if reading_of(document).sentences[i] not in news]
        return row, scoped

    def _count(self, row: DocumentRow, scoped: list[int]) -> Profile:
        """Add a document to the corpus, and give its profile."""
        document, corpus = row.document, self._room.corpus
        profile = profile_of(document, row.boilerplate)
        corpus.add(document, profile.terms, scoped)
        return profile.trimmed(corpus.frequencies[document.kind])

    def _linked(self, document: Document, reposts: list[str]) -> str | None:
        """The story of a tweet's reposts, of the article it points to, or of a tweet with the same link."""
        archive = self._room.archive
        links = reading_of(document).links
        linked = (
            key
            for mark in page_marks(links, "page") + page_marks(links, "link")
            for key in archive.marked(mark)
        )
        return next((archive.cards[key].story for key in chain(reposts, linked)), None)

    def _ranked(self, profile: Profile, document: Document) -> list[tuple[float, str]]:
        clusters = self._room.clusters
        if document.kind == "article":
            return clusters.ranked(profile, "article")
        ranked = clusters.ranked(profile, "article", closed_too=True)
        if subject := document.subject:
            ranked = sorted(
                ((odds + SUBJECT_ODDS * self._is_about(name, subject), name) for odds, name in ranked),
                reverse=True,
            )
        if ranked and ranked[0][0] > 0:
            return ranked
        return [(odds + TWEET_ODDS, name) for odds, name in clusters.ranked(profile, "tweet")]

    def _disturbs(self, document: Document, name: str) -> bool:
        """Old news stays out of a live story, however like it."""
        story = self._room.catalog.get(name) if document.backfill else None
        return story is not None and not story.backfill and document.time < story.first - BACKFILL_REACH

    def _is_about(self, name: str, subject: str) -> bool:
        story = self._room.catalog.get(name)
        names = [story.subject or "", *key_entities(story)] if story else []
        return subject.casefold() in map(str.casefold, names)
