"""Keeps forgotten documents from coming back. It stores only hashes, and none of their ids or words."""

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.identity import stable_id
from agents.stories.copies import predates, text_signatures
from agents.stories.tables import DELETED_POSTS, TOMBSTONES, DocumentEntry, Tombstone
from stream.agent import Context

# A platform sends delete notices without end, so these are bounded. What users forget is kept for good.
MAX_DELETED_POSTS = 500_000
COPIED_SENTENCES = 0.7


def posted_by(post: Document | DocumentEntry, time: float) -> bool:
    """Whether a post had been written by `time`, however late it arrived."""
    return post.arrived <= time or (post.dated and post.time <= time)


class Tombstones:
    def __init__(self, context: Context) -> None:
        self._rows = context.table(TOMBSTONES)
        self._posts = context.table(DELETED_POSTS, MAX_DELETED_POSTS)
        self._texts: dict[int, Tombstone] = {}  # the latest for each sentence
        for _, tombstone in self._rows.scan():
            self._index(tombstone)

    def add(self, what: Forget, asked: float, text: list[int] | None = None, time: int = 0) -> None:
        name = stable_id(what.source, what.id, what.id is None)
        earlier = self._rows.get(name) or Tombstone(asked)
        tombstone = Tombstone(max(earlier.asked, asked), earlier.text or text or [], earlier.time or time)
        self._rows[name] = tombstone
        self._index(tombstone)

    def add_post(self, post_id: str, asked: float, text: list[int] | None = None) -> None:
        self.add_reposts(post_id, asked)
        self._posts[stable_id("post", post_id)] = asked
        self._posts.update({stable_id("text", signature): asked for signature in text or ()})

    def add_version(self, version_id: str, asked: float) -> None:
        self._posts[stable_id("version", version_id)] = asked

    def has_version(self, version_id: str) -> bool:
        return bool(self._posts) and stable_id("version", version_id) in self._posts

    def add_account(self, account: str, asked: float) -> None:
        name = stable_id("account", account)
        self._posts[name] = max(self._posts.get(name, asked), asked)

    def add_reposts(self, post_id: str, asked: float) -> None:
        self._posts[stable_id("reposts", post_id)] = asked

    def forgotten_at(self, document: Document) -> float | None:
        """When a user asked to forget this document, by its id or by its source. None if no user did."""
        if not self._rows:
            return None
        source = document.ref.source
        if own := self._rows.get(stable_id(source, document.ref.id, False)):
            return own.asked
        whole = self._rows.get(stable_id(source, None, True))
        return whole.asked if whole and document.arrived <= whole.asked else None

    def deleted_at(self, document: Document) -> float | None:
        if document.kind != "tweet" or not self._posts:
            return None
        for name in filter(None, (document.ref.id, document.alias)):
            if (asked := self._posts.get(stable_id("post", name))) is not None:
                return asked
        whole = self._posts.get(stable_id("account", document.author or document.ref.source))
        return whole if whole is not None and posted_by(document, whole) else None

    def blocks_copy(self, document: Document) -> bool:
        """Whether a document reposts a removed one, or repeats its text and arrived before the request."""
        if not self._texts and not self._posts:
            return False
        signatures = text_signatures(document)
        if document.kind == "tweet":
            if document.repost_of and stable_id("reposts", document.repost_of) in self._posts:
                return True
            if any(
                self._posts.get(stable_id("text", signature), -1) >= document.arrived
                for signature in signatures
            ):
                return True
        tombstones = (self._texts[signature] for signature in signatures if signature in self._texts)
        copied = sum(
            found.asked >= document.arrived and not predates(document, found.time) for found in tombstones
        )
        return copied > COPIED_SENTENCES * len(signatures)

    def _index(self, tombstone: Tombstone) -> None:
        for signature in tombstone.text:
            self._texts[signature] = max(
                self._texts.get(signature, tombstone), tombstone, key=lambda t: (t.asked, -t.time)
            )
