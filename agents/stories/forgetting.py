"""Takes documents out of every table, and keeps them out.

A document's reprints and reposts hold its text, so they go with it. A copy that is forgotten goes alone.
"""

from collections import Counter

from agents.core.corrections import DeleteAccount, DeletePost, Forget
from agents.core.documents import Document
from agents.core.events import DeleteNotice, Forgotten
from agents.core.identity import DocRef
from agents.core.mentions import Removal, target_of
from agents.core.stories import DocumentRow, Outlet
from agents.stories.catalog import headline_mentions
from agents.stories.copies import early_reprints, original_of, post_mark, predates, reposts_of, text_marks
from agents.stories.newsroom import Newsroom
from agents.stories.profile import reading_of
from agents.stories.tombstones import Tombstones, posted_by
from stream.agent import Context


class Forgetting:
    def __init__(self, context: Context, room: Newsroom) -> None:
        self._room, self._tombstones = room, Tombstones(context)

    def forget(self, what: Forget, asked: float) -> None:
        self._tombstones.add(what, asked)
        if what.id is None:
            self._forget_source(what, asked)
            return
        ref = DocRef(what.source, what.id)
        if ref.key in self._room.archive.cards:
            self._erase([ref.key], asked)
        else:
            self._erase(self._room.copies_of(ref), asked)
            self._erase_expired(what)
            self._room.tell(Forgotten(what, asked=asked))

    def delete_post(self, post_id: str, asked: float) -> None:
        archive, what = self._room.archive, DeletePost(id=post_id)
        self._tombstones.add_post(post_id, asked)
        # Only the marks find the reposts that release 0.1.0 stored.
        self._erase(
            sorted({*archive.marked(post_mark(post_id)), *archive.mentioning(what)}), asked, deleted=True
        )
        self._erase_expired(what)
        self._room.tell(DeleteNotice(what))

    def delete_account(self, what: DeleteAccount, asked: float) -> None:
        archive = self._room.archive
        self._tombstones.add_account(what.id, asked)
        keys = archive.mentioning(what)
        earlier = [k for k in keys if posted_by(archive.cards[k], asked) or not archive.is_named(k, what)]
        self._erase(earlier, asked, deleted=True)
        self._erase_expired(what)
        self._room.tell(DeleteNotice(what))
        self._announce_spared(what)

    def bars(self, document: Document) -> bool:
        """Whether a document that has just come is a forgotten one, or a copy of one.

        On a rebuild the correction comes first, and the copies before or after their original.
        """
        forgotten = self._tombstones.forgotten_at(document)
        asked = self._tombstones.deleted_at(document) if forgotten is None else forgotten
        if asked is None:
            return self._tombstones.cover_copy(document)
        archive = self._room.archive
        copies = reposts_of(document, archive)
        reprints = early_reprints(document, (), archive)
        twin = None if reprints else original_of(document, (), archive)
        is_copy = _passes_on(document) or (twin is not None and _came_before(twin.document, document))
        twins = [twin] if twin and not is_copy else reprints
        copies += [row.document.ref.key for row in twins if row.document.arrived <= asked]
        self._bury(document, [] if is_copy else text_marks(document), asked, deleted=forgotten is None)
        self._erase(copies, asked, deleted=forgotten is None)
        return True

    def _forget_source(self, what: Forget, asked: float) -> None:
        room, cards = self._room, self._room.archive.cards
        self._erase([k for k in room.archive.mentioning(what) if cards[k].arrived <= asked], asked, told=what)
        later = (cards[key] for key in room.archive.mentioning(what))
        spared = Counter(card.story for card in later if card.kind == "article" and not card.original)
        for story in room.catalog.mentioning(what):
            if outlet := story.sources.pop(what.source, None):
                story.articles -= outlet.articles - spared[story.id]
                if spared[story.id]:
                    story.sources[what.source] = Outlet(spared[story.id], outlet.publisher)
                room.catalog.count_voices(story)
                room.catalog.save(story)
                room.mend(story.id, [])
        self._erase_expired(what)
        room.tell(Forgotten(what, asked=asked))
        self._announce_spared(what)

    def _announce_spared(self, what: Removal) -> None:
        """What was sent after the request may have overtaken it. The analyses have just dropped that too."""
        room, cards = self._room, self._room.archive.cards
        for key in sorted(room.archive.mentioning(what), key=lambda key: cards[key].arrived):
            if room.archive.is_named(key, what) and (story := room.catalog.get(cards[key].story)):
                room.announce(room.archive[key], story)

    def _erase(
        self, keys: list[str], asked: float, *, deleted: bool = False, told: Forget | None = None
    ) -> None:
        """Remove retained documents and their copies. Of those that `told` covers, the caller tells."""
        room = self._room
        queue, named, gone = list(keys), set(keys), dict[str, list[DocumentRow]]()
        for key in queue:
            if key not in room.archive.cards:
                continue
            row = room.archive[key]
            document, ref = row.document, row.document.ref
            room.archive.remove(key)
            room.corpus.remove(key)
            gone.setdefault(row.story, []).append(row)
            own_text = not row.duplicate_of and not _passes_on(document)
            queue += reposts_of(document, room.archive) + (
                room.copies_of(ref) if own_text or key not in named else []
            )
            self._bury(
                document, text_marks(document, row.boilerplate) if own_text else [], asked, deleted=deleted
            )
            if not (told and told.covers(ref)):
                room.tell(Forgotten(Forget(source=ref.source, id=ref.id), row.story))
        for name, rows in gone.items():
            # A repost stood in for an original that never came. The next repost now does.
            for row in rows:
                if heirs := room.copies_of(row.document.ref):
                    room.make_copies(heirs, DocRef.from_key(heirs[0]))
            if story := room.catalog.get(name):
                for row in rows:
                    room.catalog.count(story, row, -1)
            room.mend(name, rows)

    def _bury(self, document: Document, text: list[int], asked: float, *, deleted: bool) -> None:
        if deleted:
            self._tombstones.add_post(document.ref.id, asked, text)
            return
        time = document.time if text and document.kind == "article" and document.dated else 0
        self._tombstones.add(Forget(source=document.ref.source, id=document.ref.id), asked, text, time)
        if document.kind == "tweet":
            self._tombstones.add_reposts(document.ref.id, asked)

    def _erase_expired(self, what: Removal) -> None:
        """A document that is not retained may still count in the corpus, and give a story its title."""
        room, cards, target = self._room, self._room.archive.cards, target_of(what)
        for key in room.corpus.mentioning(what):
            if key not in cards:
                room.corpus.remove(key)
        for story in room.catalog.mentioning(what):
            expired = (headline for headline in story.headlines if headline.document.key not in cards)
            gone = [headline for headline in expired if target in headline_mentions(story, headline)]
            story.headlines = [headline for headline in story.headlines if headline not in gone]
            room.retitle(story, [])
            room.catalog.save(story)
            room.mend(story.id, [], [headline.subject for headline in gone])


def _passes_on(document: Document) -> bool:
    """Its words are another's, whether or not that tweet is here."""
    return document.repost_of is not None or reading_of(document).retweet


def _came_before(twin: Document, document: Document) -> bool:
    dated_before = twin.kind == "article" and document.dated and predates(twin, document.time)
    return dated_before or twin.arrived <= document.arrived
