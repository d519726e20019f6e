"""Decides which story each new or edited document belongs to."""

from msgspec import structs

from agents.core.documents import Document
from agents.core.events import DocumentRemoved
from agents.core.identity import DAY, DocRef, stable_id
from agents.core.stories import DocumentRow
from agents.stories.archive import version_of
from agents.stories.boilerplate import boilerplate_of, scoped_sentences
from agents.stories.copies import alike_articles, early_reprints, original_of, page_signatures, reposts_of
from agents.stories.feedback import carry_feedback
from agents.stories.headlines import headline_of
from agents.stories.languages import ALIKE, links_of, translated_from
from agents.stories.names import key_entities
from agents.stories.profile import PackedProfile, Profile
from agents.stories.records import features_of
from agents.stories.regrouping import Regrouping
from agents.stories.replies import answered, in_thread
from agents.stories.store import StoryStore
from agents.stories.tweet_matching import TweetMatcher
from stream.errors import Rejection

BACKFILL_REACH = 7 * DAY
SUBJECT_ODDS = 6.0  # for a tweet that was sent under a story's subject, or one of its key names
TWEET_ODDS = 1.5  # tweets on one event have fewer words in common than the headlines the model knows
RIVAL_ODDS = -1.5  # a second story that fits a document this well may be the same story as the first


def founded_id(document: DocRef) -> str:
    """The id of the story that a document begins."""
    return stable_id(document.key)


class StoryAssigner:
    def __init__(self, store: StoryStore, tweets: TweetMatcher) -> None:
        self._store, self._tweets = store, tweets

    def assign(self, document: Document, moved_to: str | None = None) -> None:
        """Put a new document in a story. `moved_to` is the story that a waiting correction gives it."""
        store, document = self._store, in_thread(document, self._store.archive)
        row, scoped, suspects = self._examine(document)
        reprints = [] if moved_to else early_reprints(document, suspects, store.archive)
        if reprints and row.duplicate_of in (None, *(reprint.document.ref for reprint in reprints)):
            self._replace_reprints([r for r in reprints if r.story == reprints[0].story], row, scoped)
            return
        if moved_to:
            row.duplicate_of = None
        profile, ranked, links, original = None, [], [], None
        reposts = reposts_of(document, store.archive)
        if not row.duplicate_of:
            profile = self._count(row, scoped)
            name = moved_to or document.story or self._linked(document, reposts)
            ranked = [] if name else self._ranked(profile, document)
            ranked = [entry for entry in ranked if not self._is_too_old_for(document, entry[1])]
            links = [] if name else links_of(store, document, profile)
            links = [link for link in links if not self._is_too_old_for(document, link.story.id)]
            by_words = [story for odds, story in ranked[:1] if odds > 0]
            alike = [link.story.id for link in links if link.score > ALIKE]
            original = translated_from(store, document, [store.catalog.resolve(name)] if name else alike)
            found = [original.story] if original else by_words or [k.story.id for k in links if k.holds]
            row.story = name or (found[0] if found else founded_id(document.ref))
            row.translation = bool(original)
        story = store.story_for(row.story, document)
        story.pinned |= bool(moved_to or document.story)
        row.document = store.watches.spellings.linked(document, story)
        store.add(row, story, profile)
        early = [key for key in reposts if store.archive.entries[key].story == story.id]
        store.make_copies(early, row.duplicate_of or document.ref)
        store.emit_document(row, story, translation_of=original and original.document.ref)
        if store.affects_profile(row, story):
            regrouping = Regrouping(store)
            if len(ranked) > 1 and ranked[0][0] > 0 and ranked[1][0] > RIVAL_ODDS:
                story = regrouping.merge_duplicate(story, document.lang)
            if any(link.score > ALIKE for link in links if link.story.id != story.id):
                story = regrouping.merge_languages(story, document)
            if document.kind == "article" and (story.backfill or not document.backfill):
                regrouping.gather_tweets(story, document, self._tweets)
                regrouping.split_if_two(story, document.lang)

    def edit(self, document: Document) -> None:
        """Replace a retained document with its new version. It keeps its story, and is counted once."""
        store, key = self._store, document.ref.key
        entry, document = store.archive.entries[key], in_thread(document, store.archive)
        if document.kind != entry.kind:
            raise Rejection(
                f"its source and id are already those of an earlier {entry.kind}: give it another id"
            )
        if document.arrived < entry.arrived or (document.backfill and not entry.backfill):
            return  # the retained version is the newer one
        before = store.archive[key]
        if (
            version_of(document) == entry.version
            and document.features.keys() <= before.document.features.keys()
        ):
            return
        if before.document.dated and not document.dated:
            document = structs.replace(document, time=before.document.time, dated=True)
        store.corpus.remove(key)
        row, scoped, _ = self._examine(document)
        row.duplicate_of = before.duplicate_of if row.duplicate_of else None
        row.translation = before.translation
        profile = None if row.duplicate_of else self._count(row, scoped)
        story = store.story_for(before.story, document)
        row.document = store.watches.spellings.linked(document, story)
        if row.duplicate_of != before.duplicate_of:
            store.catalog.count(story, before, -1)
            store.add(row, story, profile)
        else:
            row.story, row.subject = story.id, document.subject or before.subject
            store.save_document(row, profile)
            if store.affects_profile(row, story):
                if profile and (story.articles or story.tweets) == 1:
                    store.clusters.remove(story.id)
                    store.clusters.grow(story, profile)
                store.retitle(story, [headline_of(row)])
            store.catalog.save(story)
        carry_feedback(store.archive, before.document, document)
        store.emit_document(row, story, edit=True)

    def _replace_reprints(self, reprints: list[DocumentRow], row: DocumentRow, scoped: list[int]) -> None:
        """Add an original that arrived after its reprints, all of one story, and turn those into copies."""
        store, ref, stand_ins = self._store, row.document.ref, [reprint.document.ref for reprint in reprints]
        story, was_copy = store.story_for(reprints[0].story, row.document), row.duplicate_of is not None
        as_arrived = structs.replace(row, story=story.id)
        row.duplicate_of = None
        store.add(row, story, self._count(row, scoped))
        for stand_in in stand_ins:
            store.corpus.remove(stand_in.key)
            store.make_copies([stand_in.key, *store.copies_of(stand_in)], ref)
        store.repair(story.id, reprints)
        # The analyses first get it while they hold its reprints, so only what those lack can raise an alert.
        store.emit_document(as_arrived, story)
        for document in (*stand_ins, ref):
            store.emit(DocumentRemoved(document, story.id, returns=True))
        for reprint in reprints:
            carry_feedback(store.archive, reprint.document, row.document)
        store.emit_document(row, story, moved=True, copy_changed=was_copy)
        for stand_in in stand_ins:
            store.emit_document(store.archive[stand_in.key], story, moved=True, copy_changed=True)

    def _examine(self, document: Document) -> tuple[DocumentRow, list[int], dict[str, bool]]:
        """Find a document's boilerplate and its original, if any.

        Returns its row, its sentences' hashes, and its `alike_articles`.
        """
        store = self._store
        store.recent_profiles.pop(document.ref.key, None)  # that of an earlier version
        scoped = scoped_sentences(document, store.catalog.voice(document))
        boilerplate = boilerplate_of(document, scoped, store.corpus)
        row = DocumentRow(
            document=document, story="", subject=None, duplicate_of=None, boilerplate=boilerplate
        )
        suspects = alike_articles(document, boilerplate, store.archive)
        original = original_of(document, boilerplate, suspects, store.archive)
        if original and original.duplicate_of != document.ref:
            row.story, row.duplicate_of = original.story, original.duplicate_of or original.document.ref
            # A copy repeats its original's sentences, but they are boilerplate only if they were there too.
            theirs = features_of(original.document).sentences
            news = set(theirs) - {theirs[i] for i in original.boilerplate}
            row.boilerplate = [i for i in boilerplate if features_of(document).sentences[i] not in news]
        return row, scoped, suspects

    def _count(self, row: DocumentRow, scoped: list[int]) -> Profile:
        """Add a document to the corpus, and give its profile."""
        document, corpus = row.document, self._store.corpus
        packed = PackedProfile.of(document, row.boilerplate)
        if document.kind == "article":
            self._store.recent_profiles[document.ref.key] = packed
        profile = packed.unpacked()
        corpus.add(document, profile.terms, scoped)
        return profile.trimmed(corpus.frequencies[document.kind])

    def _linked(self, document: Document, reposts: list[str]) -> str | None:
        """The story of a tweet's reposts, of what it answers or points to, or of one with the same link."""
        archive = self._store.archive
        links = features_of(document).links
        linked = archive.find(*page_signatures(links, "page"), *page_signatures(links, "link"), limit=1)
        return next(
            (archive.entries[key].story for key in reposts + answered(document, archive) + linked), None
        )

    def _ranked(self, profile: Profile, document: Document) -> list[tuple[float, str]]:
        clusters = self._store.clusters
        if document.kind == "article":
            return clusters.ranked(profile, "article")
        ranked = self._tweets.ranked(document, profile)
        if subject := document.subject:
            ranked = sorted(
                ((odds + SUBJECT_ODDS * self._is_about(name, subject), name) for odds, name in ranked),
                reverse=True,
            )
        if ranked and ranked[0][0] > 0:
            return ranked
        return [(odds + TWEET_ODDS, name) for odds, name in clusters.ranked(profile, "tweet")]

    def _is_too_old_for(self, document: Document, name: str) -> bool:
        """Whether this is backfill from too long before a live story began to join it, however alike they
        are.
        """
        story = self._store.catalog.get(name) if document.backfill else None
        return story is not None and not story.backfill and document.time < story.first - BACKFILL_REACH

    def _is_about(self, name: str, subject: str) -> bool:
        story = self._store.catalog.get(name)
        names = [story.subject or "", *key_entities(story)] if story else []
        return subject.casefold() in map(str.casefold, names)
