"""Takes documents out of every table, and keeps them out.

A document's reprints and reposts hold its text, so they go with it. A copy that is forgotten goes alone.
"""

from agents.records.corrections import Forget
from agents.records.documents import Document
from agents.records.events import Forgotten
from agents.records.identity import DocRef
from agents.stories.copies import early_reprints, original_of, post_mark, predates, reposts_of, text_marks
from agents.stories.newsroom import Newsroom
from agents.stories.profile import reading_of
from agents.stories.tables import Retained, Story
from agents.stories.tombstones import Tombstones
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
            self._erase_expired(ref)

    def delete_post(self, post_id: str, asked: float) -> None:
        room = self._room
        self._tombstones.add_post(post_id, asked)
        self._erase(list(room.archive.marked(post_mark(post_id)))[::-1], asked, deleted=True)
        quoted = [h.document for s in room.catalog.quoting(post_id) if s.kind == "tweet" for h in s.headlines]
        for ref in quoted:
            if ref.id == post_id:
                self._erase_expired(ref)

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
        room, prefix = self._room, DocRef(what.source, "").key
        cards = room.archive.cards
        held = [
            key for key, card in cards.items() if prefix in (key[: len(prefix)], card.original[: len(prefix)])
        ]
        earlier = [key for key in held if cards[key].arrived <= asked]
        if any(key.startswith(prefix) and cards[key].arrived > asked for key in held):
            # On a rebuild, what it sent afterwards is already here, and the analyses must keep that.
            self._erase(earlier, asked)
            return
        self._erase(earlier, asked, told=what)
        room.corpus.remove_all(prefix)
        for story in room.catalog.scan():
            if outlet := story.sources.pop(what.source, None):
                story.articles -= outlet.articles
                room.catalog.count_voices(story)
            if outlet or any(what.covers(headline.document) for headline in story.headlines):
                self._drop_headlines(story, what)
        room.tell(Forgotten(what))

    def _erase(
        self, keys: list[str], asked: float, *, deleted: bool = False, told: Forget | None = None
    ) -> None:
        """Remove retained documents and their copies. Of those that `told` covers, the caller tells."""
        room = self._room
        queue, named, gone = list(keys), set(keys), dict[str, list[Retained]]()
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

    def _erase_expired(self, ref: DocRef) -> None:
        """A document that is not retained may still count in the corpus, and give a story its title."""
        what = Forget(source=ref.source, id=ref.id)
        self._room.corpus.remove(ref.key)
        for story in self._room.catalog.quoting(ref.id):
            self._drop_headlines(story, what)
        self._room.tell(Forgotten(what))

    def _drop_headlines(self, story: Story, what: Forget) -> None:
        subjects = [headline.subject for headline in story.headlines if what.covers(headline.document)]
        story.headlines = [headline for headline in story.headlines if not what.covers(headline.document)]
        self._room.retitle(story, [])
        self._room.catalog.save(story)
        self._room.mend(story.id, [], subjects)


def _passes_on(document: Document) -> bool:
    """Its words are another's, whether or not that tweet is here."""
    return document.repost_of is not None or reading_of(document).retweet


def _came_before(twin: Document, document: Document) -> bool:
    dated_before = twin.kind == "article" and document.dated and predates(twin, document.time)
    return dated_before or twin.arrived <= document.arrived
