"""Adds documents to stories, moves and merges them, and sends the analyses an event for each change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from cachetools import FIFOCache
from msgspec import structs

from agents.core.analysis import Analysis
from agents.core.documents import Document
from agents.core.events import (
    DocumentAdded,
    DocumentRemoved,
    Event,
    StoryExpired,
    StoryMerged,
    StoryState,
)
from agents.core.identity import DocRef
from agents.core.routing import forward
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from agents.core.stories import DocumentRow, Headline, Story
from agents.core.watches import WatchMatch
from agents.stories.archive import Archive
from agents.stories.backlog import Backlog
from agents.stories.catalog import Catalog, extend_time_span
from agents.stories.clusters import Clusters
from agents.stories.copies import copy_signature, signatures_of
from agents.stories.corpus import Corpus
from agents.stories.feedback import feedback_again
from agents.stories.headlines import headline_of, retitle
from agents.stories.index import STORY_KEYS
from agents.stories.matching import Model
from agents.stories.profile import PackedProfile, Profile, profile_of
from agents.stories.watches import Watches
from agents.text.encoder import SCALE, packed, unpacked
from agents.text.vectors import term_ids
from stream.agent import Context

REBUILT_FROM = 20  # a story that loses a document gets a new profile from this many of each language
ADOPTED_FROM = 6  # articles; see `adopt_vector`
RETIMED = 1_000  # a story with more documents than this keeps its first and last times when it loses one
RECENT_PROFILES = 3_000  # of about 4 kB each


class StoryStore:
    """All the state of the stories agent. Its methods keep the parts consistent with one another."""

    def __init__(
        self, context: Context, config: CommonConfig, model: Model, analyses: Sequence[Analysis]
    ) -> None:
        self._context, self._config, self._analyses = context, config, analyses
        self.corpus, self.backlog = Corpus(context), Backlog(context)
        self.archive, self.catalog = (
            Archive(context, config, self.backlog, analyses),
            Catalog(context, config),
        )
        self.clusters = Clusters(context, self.corpus, model)
        self.watches = Watches(Storage(context, config))
        # A growing story's articles are compared again and again, and reading one takes far longer.
        self.recent_profiles = FIFOCache[str, PackedProfile](RECENT_PROFILES)

    def emit(self, event: Event) -> None:
        forward(self._context, self.backlog.recipients(event, self._analyses), event)

    def story_for(self, name: str, document: Document) -> Story:
        """The story of that id, or a new one that is yet to be saved."""
        if story := self.catalog.get(name):
            return story
        story = Story(
            id=self.catalog.resolve(name),
            first=document.time,
            last=document.time,
            dated=document.dated,
            closed=document.story == name,
            backfill=True,
        )
        # A story may expire before its documents do, and come back.
        if members := list(self.archive.members(story.id)):
            for key in members:
                self.catalog.count(story, self.archive[key], 1)
            self._rebuild(story)
        return story

    def add(self, row: DocumentRow, story: Story, profile: Profile | None = None) -> None:
        """Store a document in a story, and count it."""
        document, kind = row.document, story.kind
        self.catalog.count(story, row, 1)
        if story.kind != kind:
            story.headlines = []  # its first article takes over from its tweets
        story.backfill &= document.backfill
        if story.backfill or not document.backfill:
            extend_time_span(story, document.time, document.time, document.dated)
        if self.affects_profile(row, story):
            profile = profile or self.profile(row)
            self.clusters.grow(story, profile)
            self.retitle(story, [headline_of(row)])
        elif not story.headlines:
            self.retitle(story, [headline_of(row)])
        self.catalog.save(story)
        row.story, row.subject = story.id, document.subject or story.subject
        self.save_document(row, profile)

    def save_document(self, row: DocumentRow, profile: Profile | None) -> None:
        keys = profile.keys[:STORY_KEYS] if profile and row.document.kind == "article" else None
        self.archive.put(row, signatures_of(row), keys)

    def affects_profile(self, row: DocumentRow, story: Story) -> bool:
        """Whether a document changes the story's profile. Copies, tweets among articles and backfill among
        live news do not.
        """
        if row.duplicate_of or row.document.kind != story.kind:
            return False
        return story.backfill or not row.document.backfill or not self.clusters.profiles(story)

    def retitle(self, story: Story, offered: list[Headline]) -> None:
        retitle(
            story, offered, self.clusters.profiles(story), self.corpus.frequencies[story.kind], self._config
        )

    def emit_document(self, row: DocumentRow, story: Story, **flags: Any) -> None:
        """Send the analyses a `DocumentAdded` with these fields, and then any feedback on the document."""
        matches = self.watches.matches(row)
        if not (flags.get("edit") or flags.get("moved")):
            self.watches.count(row, matches)
        self.emit(self.document_added(row, story, matches, **flags))
        for feedback in feedback_again(self.archive, row):
            self.emit(feedback)

    def document_added(
        self, row: DocumentRow, story: Story, matches: list[WatchMatch], **flags: Any
    ) -> DocumentAdded:
        document = row.document
        state = StoryState(
            id=story.id,
            title=story.title,
            title_from=story.title_from,
            subject=story.subject,
            articles=story.articles,
            voices=story.voices,
            pinned=story.pinned,
            languages=story.languages,
            title_tweet=story.headlines[0].tweet if story.title_from else None,
        )
        return DocumentAdded(
            document=document,
            story=state,
            voice=self.catalog.voice(document, story),
            duplicate_of=row.duplicate_of,
            translation=row.translation,
            boilerplate=row.boilerplate,
            idf=self._idf(document) if document.kind == "article" else {},
            topic=self.watches.topic(story.id, matches),
            watches=[match for match in matches if match.id != story.id],
            **flags,
        )

    def merge(self, ended: Story, survivor: Story) -> None:
        profiles, kinds = self.clusters.profiles(ended), (ended.kind, survivor.kind)
        self.clusters.remove(ended.id)
        self.catalog.remove(ended.id)
        self.catalog.alias(ended.id, survivor.id)
        self.catalog.add_up(survivor, ended)
        extend_time_span(survivor, ended.first, ended.last, ended.dated)
        survivor.name = survivor.name or ended.name
        survivor.split_from = survivor.split_from or ended.split_from
        survivor.pinned |= ended.pinned
        survivor.backfill &= ended.backfill
        if kinds == ("article", "tweet"):
            survivor.headlines = []
        if ended.kind == survivor.kind:
            for profile in profiles.values():
                # A user may merge unlike stories, and their mean sentence vector would be far from both.
                self.clusters.grow(survivor, replace(profile, vector=b"") if survivor.pinned else profile)
            self.retitle(survivor, ended.headlines)
        self.catalog.save(survivor)
        self.emit(StoryMerged(ended.id, survivor.id))
        for key in list(self.archive.members(ended.id))[::-1]:
            row = self.archive[key]
            row = structs.replace(row, story=survivor.id, subject=row.document.subject or survivor.subject)
            self.archive.put(row)
            self.emit_document(row, survivor, moved=True)

    def move(self, keys: list[str], target: Story) -> None:
        """Move documents of one story, with their copies. A copy that is moved alone becomes an original."""
        entries = self.archive.entries
        origin = entries[keys[0]].story
        copies = [
            c for key in keys for c in self.copies_of(DocRef.from_key(key)) if entries[c].story == origin
        ]
        rows = [self.archive[key] for key in dict.fromkeys(keys + copies)]
        story = self.catalog.get(origin)
        for i, row in enumerate(rows):
            if story:
                self.catalog.count(story, row, -1)
            alone = i < len(keys) and row.document.ref.key not in copies
            moved = structs.replace(row, duplicate_of=None if alone else row.duplicate_of)
            self.emit(DocumentRemoved(row.document.ref, origin))
            self.add(moved, target)
            self.emit_document(moved, target, moved=True, copy_changed=moved.duplicate_of != row.duplicate_of)
        self.repair(origin, rows)

    def copies_of(self, original: DocRef) -> list[str]:
        return self.archive.find(copy_signature(original))[::-1]

    def make_copies(self, keys: list[str], original: DocRef) -> None:
        """Make these documents copies of `original`. If it is among them, it stops being a copy."""
        for key in keys:
            row = self.archive[key]
            changed = structs.replace(row, duplicate_of=None if key == original.key else original)
            self.save_document(changed, None)
            if story := self.catalog.get(row.story):
                self.catalog.count(story, row, -1)
                self.catalog.count(story, changed, 1)
                self.catalog.save(story)

    def repair(self, name: str, gone: list[DocumentRow], subjects: Sequence[str | None] = ()) -> None:
        """Work out a story's profile, title and subject again, after `gone` left it and were counted out."""
        story = self.catalog.get(name)
        if story and not story.documents:
            self.clusters.remove(name)
            self.catalog.remove(name)
            story = None
        if self._release_if_gone(name):
            return
        if story:
            refs = {row.document.ref for row in gone}
            kept = [headline for headline in story.headlines if headline.document not in refs]
            affected = any(
                not row.duplicate_of and row.document.kind in ("article", story.kind) for row in gone
            )
            if affected or len(kept) < len(story.headlines) or not kept:
                story.headlines = kept
                self._rebuild(story)
            self.catalog.save(story)
        self._replace_subjects(name, story, [*subjects, *(headline_of(row).subject for row in gone)])

    def _replace_subjects(self, name: str, story: Story | None, subjects: list[str | None]) -> None:
        """Documents inherit their story's subject. Replace it where it came from a document that has gone."""
        standing = {headline.subject for headline in story.headlines} if story else set()
        for lost in sorted({subject for subject in subjects if subject and subject not in standing}):
            for key in self.archive.under_subject(name, lost):
                row = self.archive[key]
                row.subject = row.document.subject or (story.subject if story else None)
                self.archive.put(row)
                if story and row.document.kind == "tweet" and not row.document.subject:
                    self.emit(DocumentRemoved(row.document.ref, name))
                    self.emit_document(row, story, moved=True)

    def expire(self) -> None:
        thinned, dropped = self.archive.expire(), self.catalog.expire()
        for name in dropped:
            self.clusters.remove(name)
        for name in dict.fromkeys(thinned + dropped):
            self._release_if_gone(name)

    def _release_if_gone(self, name: str) -> bool:
        if gone := name not in self.catalog and not self.archive.holds(name):
            self.emit(StoryExpired(name))
        return gone

    def latest_originals(self, story: Story, count: int) -> list[str]:
        """The keys of this many in each language, the latest first."""
        seen, keys = Counter[str](), []
        for key in islice(self.archive.originals(story.id, story.kind), RETIMED):
            seen[lang := self.archive.language(key)] += 1
            if seen[lang] <= count:
                keys.append(key)
        return keys

    def adopt_vector(self, key: str) -> None:
        """A story of release 0.1.0 has no vector. It gets one as the catch-up brings its articles'."""
        story, lang = self.catalog.get(self.archive.entries[key].story), self.archive.language(key)
        if not story:
            return
        if not story.languages:
            self.retitle(story, [structs.replace(each, lang=lang) for each in story.headlines])
            self.catalog.save(story)
        if lang in self.clusters.profiles(story) and key in (
            latest := self.latest_originals(story, ADOPTED_FROM)
        ):
            documents = [self.archive[each].document for each in latest]
            vectors = [unpacked(each.vector) for each in documents if each.lang == lang and each.vector]
            if vectors and not story.pinned:
                self.clusters.set_vector(story, lang, packed(np.mean(vectors, axis=0) / SCALE))

    def _rebuild(self, story: Story) -> None:
        entries = self.archive.entries
        keys = list(islice(self.archive.members(story.id), RETIMED if story.documents <= RETIMED else 1))
        originals = self.latest_originals(story, REBUILT_FROM)
        rows = [self.archive[key] for key in originals[::-1] or keys[:1]]
        self.clusters.remove(story.id)
        for row in rows:
            self.clusters.grow(story, self.profile(row))
        self.retitle(story, [headline_of(row) for row in rows])
        if keys and len(keys) == story.documents:
            times = [entries[key].time for key in keys if entries[key].dated]
            story.dated, times = bool(times), times or [entries[key].time for key in keys]
            story.first, story.last = min(times), max(times)

    def profile(self, row: DocumentRow) -> Profile:
        return profile_of(row.document, row.boilerplate).trimmed(self.corpus.frequencies[row.document.kind])

    def article_profile(self, key: str) -> Profile:
        if recent := self.recent_profiles.get(key):
            return recent.unpacked().trimmed(self.corpus.frequencies["article"])
        return self.profile(self.archive[key])

    def _idf(self, document: Document) -> dict[str, float]:
        terms = dict.fromkeys(chain.from_iterable([sentence.terms for sentence in document.with_title]))
        idf = self.corpus.frequencies[document.kind].idf(term_ids(terms, document.lang), document.lang)
        return dict(zip(terms, idf.round(2).tolist(), strict=True))
