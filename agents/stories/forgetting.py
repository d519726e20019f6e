"""Takes documents out of every table, and keeps them out.

A document's reprints and reposts hold its text, so they go with it. A copy that is forgotten goes alone.
"""

from collections import Counter

from agents.core import labels
from agents.core.corrections import DeleteAccount, DeletePost, EditPost, Forget
from agents.core.documents import Document
from agents.core.events import DeleteNotice, Forgotten
from agents.core.identity import DocRef
from agents.core.labels import Removal
from agents.core.stories import DocumentRow, Outlet
from agents.stories.catalog import headline_labels
from agents.stories.copies import (
    alike_articles,
    early_reprints,
    original_of,
    post_signature,
    predates,
    reposts_of,
    text_signatures,
)
from agents.stories.records import features_of
from agents.stories.store import StoryStore
from agents.stories.tombstones import Tombstones, posted_by
from stream.agent import Context


class Forgetting:
    def __init__(self, context: Context, store: StoryStore) -> None:
        self._store, self._tombstones = store, Tombstones(context)

    def forget(self, what: Forget, asked: float) -> None:
        self._tombstones.add(what, asked)
        self._store.watches.names.variants.forget(what)
        if what.id is None:
            self._forget_source(what, asked)
            return
        ref = DocRef(what.source, what.id)
        if ref.key in self._store.archive.entries:
            self._erase([ref.key], asked)
        else:
            self._erase(self._store.copies_of(ref), asked)
            self._erase_expired(what)
            self._store.emit(Forgotten(what, asked=asked))

    def delete_post(self, post_id: str, asked: float) -> None:
        archive, what = self._store.archive, DeletePost(id=post_id)
        self._tombstones.add_post(post_id, asked)
        # Only the signature finds the reposts that release 0.1.0 stored.
        keys = sorted({*archive.find(post_signature(post_id)), *archive.reached_by(what)})
        self._erase(keys, asked, deleted=True)
        self._erase_expired(what)
        self._store.emit(DeleteNotice(what))

    def drop_versions(self, edit: EditPost, asked: float) -> None:
        """Remove a post's earlier versions. Their reposts stay, and its latest version may still come."""
        entries, outdated = self._store.archive.entries, []
        for version in edit.earlier:
            self._tombstones.add_version(version, asked)
            for key in self._store.archive.find(post_signature(version)):
                if (ids := entries[key].tweet) and (ids.alias or DocRef.from_key(key).id) == version:
                    outdated.append(key)
        self._erase(outdated, asked, alone=True)

    def is_outdated(self, post: Document) -> bool:
        """Whether a later version of the post is retained, or was announced."""
        if post.kind != "tweet":
            return False
        kept = self._store.archive.entries.get(post.ref.key)
        if (
            kept
            and kept.tweet
            and kept.tweet.alias not in (None, post.alias)
            and kept.dated
            and post.time < kept.time
        ):
            return True
        return self._tombstones.has_version(post.alias or post.ref.id)

    def delete_account(self, what: DeleteAccount, asked: float) -> None:
        archive = self._store.archive
        self._tombstones.add_account(what.id, asked)
        keys = archive.reached_by(what)
        earlier = [k for k in keys if posted_by(archive.entries[k], asked) or not archive.is_named(k, what)]
        self._erase(earlier, asked, deleted=True)
        self._erase_expired(what)
        self._store.emit(DeleteNotice(what))
        self._emit_spared(what)

    def blocks(self, document: Document) -> bool:
        """Whether a document that has just come is a forgotten one, or a copy of one.

        On a rebuild the correction comes first, and the copies before or after their original.
        """
        forgotten = self._tombstones.forgotten_at(document)
        asked = self._tombstones.deleted_at(document) if forgotten is None else forgotten
        if asked is None:
            return self._tombstones.blocks_copy(document)
        archive = self._store.archive
        copies = reposts_of(document, archive)
        alike = alike_articles(document, (), archive)
        reprints = early_reprints(document, alike, archive)
        twin = None if reprints else original_of(document, (), alike, archive)
        is_copy = _is_repost(document) or (twin is not None and _came_before(twin.document, document))
        twins = [twin] if twin and not is_copy else reprints
        copies += [row.document.ref.key for row in twins if row.document.arrived <= asked]
        text = [] if is_copy else text_signatures(document)
        self._add_tombstones(document, text, asked, deleted=forgotten is None)
        self._erase(copies, asked, deleted=forgotten is None)
        return True

    def _forget_source(self, what: Forget, asked: float) -> None:
        store, entries = self._store, self._store.archive.entries
        earlier = [key for key in store.archive.reached_by(what) if entries[key].arrived <= asked]
        self._erase(earlier, asked, reported=what)
        later = (entries[key] for key in store.archive.reached_by(what))
        spared = Counter(entry.story for entry in later if entry.kind == "article" and not entry.original)
        for story in store.catalog.reached_by(what):
            if outlet := story.sources.pop(what.source, None):
                story.articles -= outlet.articles - spared[story.id]
                if spared[story.id]:
                    story.sources[what.source] = Outlet(spared[story.id], outlet.publisher)
                store.catalog.count_voices(story)
                store.catalog.save(story)
                store.repair(story.id, [])
        self._erase_expired(what)
        store.emit(Forgotten(what, asked=asked))
        self._emit_spared(what)

    def _emit_spared(self, what: Removal) -> None:
        """Resend the documents that arrived after the request, since the analyses dropped those too."""
        store, entries = self._store, self._store.archive.entries
        for key in sorted(store.archive.reached_by(what), key=lambda key: entries[key].arrived):
            if store.archive.is_named(key, what) and (story := store.catalog.get(entries[key].story)):
                store.emit_document(store.archive[key], story)

    def _erase(
        self,
        keys: list[str],
        asked: float,
        *,
        deleted: bool = False,
        reported: Forget | None = None,
        alone: bool = False,
    ) -> None:
        """Remove documents and, unless `alone`, their copies. The caller emits events for `reported`."""
        store = self._store
        queue, named, gone = list(keys), set(keys), dict[str, list[DocumentRow]]()
        for key in queue:
            if key not in store.archive.entries:
                continue
            row = store.archive[key]
            document, ref = row.document, row.document.ref
            store.archive.remove(key)
            store.corpus.remove(key)
            store.watches.names.variants.forget(Forget(source=ref.source, id=ref.id))
            gone.setdefault(row.story, []).append(row)
            if not alone:
                own_text = not row.duplicate_of and not _is_repost(document)
                queue += reposts_of(document, store.archive)
                queue += store.copies_of(ref) if own_text or key not in named else []
                text = text_signatures(document, row.boilerplate) if own_text else []
                self._add_tombstones(document, text, asked, deleted=deleted)
            if not (reported and reported.covers(ref)):
                store.emit(Forgotten(Forget(source=ref.source, id=ref.id), row.story))
        for name, rows in gone.items():
            # A repost stood in for an original that never came. The next repost now does.
            for row in rows:
                if reposts := store.copies_of(row.document.ref):
                    store.make_copies(reposts, DocRef.from_key(reposts[0]))
            if story := store.catalog.get(name):
                for row in rows:
                    store.catalog.count(story, row, -1)
            store.repair(name, rows)

    def _add_tombstones(self, document: Document, text: list[int], asked: float, *, deleted: bool) -> None:
        if deleted:
            self._tombstones.add_post(document.ref.id, asked, text)
            return
        time = document.time if text and document.kind == "article" and document.dated else 0
        self._tombstones.add(Forget(source=document.ref.source, id=document.ref.id), asked, text, time)
        if document.kind == "tweet":
            self._tombstones.add_reposts(document.ref.id, asked)

    def _erase_expired(self, what: Removal) -> None:
        """Remove what is left of expired documents: their corpus counts, and their headlines."""
        store, entries, target = self._store, self._store.archive.entries, labels.target(what)
        for key in store.corpus.reached_by(what):
            if key not in entries:
                store.corpus.remove(key)
        for story in store.catalog.reached_by(what):
            expired = (headline for headline in story.headlines if headline.document.key not in entries)
            gone = [headline for headline in expired if target in headline_labels(story, headline)]
            story.headlines = [headline for headline in story.headlines if headline not in gone]
            store.retitle(story, [])
            store.catalog.save(story)
            store.repair(story.id, [], [headline.subject for headline in gone])


def _is_repost(document: Document) -> bool:
    """Whether a tweet is a repost, even of a tweet that is not retained."""
    return document.repost_of is not None or features_of(document).retweet


def _came_before(twin: Document, document: Document) -> bool:
    dated_before = twin.kind == "article" and document.dated and predates(twin, document.time)
    return dated_before or twin.arrived <= document.arrived
