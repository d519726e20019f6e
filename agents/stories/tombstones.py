"""What must not come back. Only fingerprints are kept: no id and no word of what was forgotten."""

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.identity import stable_id
from agents.stories.copies import predates, text_marks
from agents.stories.tables import DELETED_POSTS, TOMBSTONES, Card, Tombstone
from stream.agent import Context

# A platform sends delete notices without end, so these are bounded. What users forget is kept for good.
MAX_DELETED_POSTS = 500_000
COPIED_SENTENCES = 0.7


def posted_by(post: Document | Card, time: float) -> bool:
    """Whether it had been written by then, however late it came."""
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
        self._posts.update({stable_id("text", mark): asked for mark in text or ()})

    def add_account(self, account: str, asked: float) -> None:
        name = stable_id("account", account)
        self._posts[name] = max(self._posts.get(name, asked), asked)

    def add_reposts(self, post_id: str, asked: float) -> None:
        self._posts[stable_id("reposts", post_id)] = asked

    def forgotten_at(self, document: Document) -> float | None:
        """When a user asked to forget it, if one did: by its id, or by its source once it had arrived."""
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

    def cover_copy(self, document: Document) -> bool:
        """Whether it reposts what is gone, or repeats it and had arrived when that was asked to go."""
        if not self._texts and not self._posts:
            return False
        marks = text_marks(document)
        if document.kind == "tweet":
            if document.repost_of and stable_id("reposts", document.repost_of) in self._posts:
                return True
            if any(self._posts.get(stable_id("text", mark), -1) >= document.arrived for mark in marks):
                return True
        buried = (self._texts[mark] for mark in marks if mark in self._texts)
        copied = sum(
            found.asked >= document.arrived and not predates(document, found.time) for found in buried
        )
        return copied > COPIED_SENTENCES * len(marks)

    def _index(self, tombstone: Tombstone) -> None:
        for mark in tombstone.text:
            self._texts[mark] = max(
                self._texts.get(mark, tombstone), tombstone, key=lambda t: (t.asked, -t.time)
            )
