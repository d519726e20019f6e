"""Takes documents out of every table, and keeps them out.

A document's reprints and reposts hold its text, so they go with it. Tombstones hold fingerprints only.
"""

from agents.records.corrections import Forget
from agents.records.documents import Document
from agents.records.events import Forgotten
from agents.records.identity import DocRef, stable_id
from agents.stories.copies import original_of, post_mark, text_marks
from agents.stories.fingerprints import fingerprint
from agents.stories.newsroom import Newsroom
from agents.stories.profile import reading_of
from agents.stories.tables import DELETED_POSTS, TOMBSTONES, Retained, Story, Tombstone
from stream.agent import Context

MAX_DELETED_POSTS = 500_000  # a platform sends these without end, mostly for posts that never came here
COPIED_SENTENCES = 0.7


class Forgetting:
    def __init__(self, context: Context, room: Newsroom) -> None:
        self._room = room
        self._tombstones = context.table(TOMBSTONES)
        self._deleted = context.table(DELETED_POSTS, MAX_DELETED_POSTS)
        self._texts: dict[int, int] = {}  # when each forgotten sentence was last asked to be forgotten
        for _, tombstone in self._tombstones.scan():
            self._index(tombstone)

    def forget(self, what: Forget, arrived: int) -> None:
        room = self._room
        self._bury(_name(what.source, what.id), Tombstone(arrived))
        if what.id is None:
            # On a rebuild, what the source sent afterwards may already be here.
            keys = room.archive.of_source(what.source)
            later = [key for key in keys if room.archive.cards[key].arrived > arrived]
            self._erase(
                [key for key in keys if room.archive.cards[key].arrived <= arrived],
                arrived,
                None if later else what,
            )
            if not later:
                self._erase_source(what)
        elif (ref := DocRef(what.source, what.id)).key in room.archive.cards:
            self._erase([ref.key], arrived)
        else:
            self._erase(room.copies_of(ref), arrived)
            self._erase_expired(ref)

    def delete_post(self, post_id: str, arrived: int) -> None:
        room = self._room
        self._deleted[stable_id(post_id)] = arrived
        self._erase(list(room.archive.marked(post_mark(post_id)))[::-1], None)
        for story in room.catalog.quoting(post_id):
            if story.kind == "tweet":
                for ref in [h.document for h in story.headlines if h.document.id == post_id]:
                    self._erase_expired(ref)

    def bars(self, document: Document) -> bool:
        """Whether a document that has just come is a forgotten one, or a copy of one."""
        ref = document.ref
        if document.kind == "tweet":
            posts = (stable_id(name) for name in (ref.id, document.repost_of) if name)
            if self._deleted and any(post in self._deleted for post in posts):
                return True
        if not self._tombstones:
            return False
        tombstone = self._tombstones.get(_name(ref.source, ref.id))
        source = self._tombstones.get(_name(ref.source, None))
        if not tombstone and source and document.arrived <= source.arrived:
            tombstone = source
        if tombstone:
            self._forget_on_arrival(document, tombstone)
            return True
        marks = text_marks(document)
        copied = sum(self._texts.get(mark, -1) >= document.arrived for mark in marks)
        return copied > COPIED_SENTENCES * len(marks)

    def _forget_on_arrival(self, document: Document, tombstone: Tombstone) -> None:
        """On a rebuild the correction comes early, and copies may come before or after their original."""
        if tombstone.text:
            return
        twin = original_of(document, (), self._room.archive)
        is_copy = bool(document.repost_of) or (twin is not None and twin.document.arrived <= document.arrived)
        text = [] if is_copy else text_marks(document)
        self._bury(_name(document.ref.source, document.ref.id), Tombstone(tombstone.arrived, text))
        if twin and not is_copy and twin.document.arrived <= tombstone.arrived:
            self._erase([twin.document.ref.key], tombstone.arrived)
        if document.kind == "tweet" and not is_copy:
            self._deleted[stable_id(document.ref.id)] = tombstone.arrived

    def _erase(self, keys: list[str], arrived: int | None, covered: Forget | None = None) -> None:
        """Remove retained documents and their copies. Of those `covered`, the caller tells."""
        room = self._room
        copies = [copy for key in keys for copy in room.copies_of(DocRef.from_key(key))]
        gone: dict[str, list[Retained]] = {}
        for key in dict.fromkeys(keys + copies):
            row = room.archive[key]
            ref = row.document.ref
            room.archive.remove(key)
            room.corpus.remove(key)
            gone.setdefault(row.story, []).append(row)
            if arrived is not None:
                text = [] if row.duplicate_of else text_marks(row.document, row.boilerplate)
                self._bury(_name(ref.source, ref.id), Tombstone(arrived, text))
            if row.document.kind == "tweet":
                self._deleted[stable_id(ref.id)] = arrived or row.document.arrived
            if not (covered and covered.covers(ref)):
                room.tell(Forgotten(Forget(source=ref.source, id=ref.id), row.story))
        for name, rows in gone.items():
            if story := room.catalog.get(name):
                for row in rows:
                    room.catalog.count(story, row, -1)
                room.mend(story, rows)
            subjects = [row.document.subject or reading_of(row.document).subject for row in rows]
            self._replace_subjects(name, subjects)

    def _erase_expired(self, ref: DocRef) -> None:
        """A document that is not retained may still be counted in the corpus, and give a story its title."""
        what = Forget(source=ref.source, id=ref.id)
        self._room.corpus.remove(ref.key)
        for story in self._room.catalog.quoting(ref.id):
            self._drop_headlines(story, what)
        self._room.tell(Forgotten(what))

    def _erase_source(self, what: Forget) -> None:
        room = self._room
        room.corpus.remove_source(what.source)
        for story in room.catalog.scan():
            if outlet := story.sources.pop(what.source, None):
                story.articles -= outlet.articles
                room.catalog.count_voices(story)
            self._drop_headlines(story, what, changed=outlet is not None)
        room.tell(Forgotten(what))

    def _drop_headlines(self, story: Story, what: Forget, *, changed: bool = False) -> None:
        dropped = [headline for headline in story.headlines if what.covers(headline.document)]
        if dropped or changed:
            story.headlines = [headline for headline in story.headlines if headline not in dropped]
            self._room.retitle(story, [])
            self._room.mend(story, [])
            self._replace_subjects(story.id, [headline.subject for headline in dropped])

    def _replace_subjects(self, name: str, subjects: list[str | None]) -> None:
        """Other documents were filed under a subject that may have been the forgotten one's words alone."""
        archive, story = self._room.archive, self._room.catalog.get(name)
        standing = {headline.subject for headline in story.headlines} if story else set()
        lost = {fingerprint(subject) for subject in subjects if subject and subject not in standing}
        if not lost:
            return
        for key in [key for key in archive.members(name) if archive.cards[key].subject in lost]:
            row = archive[key]
            if not row.document.subject:
                row.subject = story.subject if story else None
                archive.put(row)

    def _bury(self, name: str, tombstone: Tombstone) -> None:
        if earlier := self._tombstones.get(name):
            tombstone = Tombstone(max(earlier.arrived, tombstone.arrived), earlier.text or tombstone.text)
        self._tombstones[name] = tombstone
        self._index(tombstone)

    def _index(self, tombstone: Tombstone) -> None:
        for mark in tombstone.text:
            self._texts[mark] = max(tombstone.arrived, self._texts.get(mark, 0))


def _name(source: str, document_id: str | None) -> str:
    return stable_id("source", source) if document_id is None else stable_id("document", source, document_id)
