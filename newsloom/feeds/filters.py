"""Chooses a feed's posts with a query, before they are sent and parsed."""

from agents.core.documents import Document, Sentence
from agents.core.inputs import Post
from agents.text.query.fields import DocumentFields
from agents.text.query.grammar import parse_query
from newsloom.readers.records import Checked


class Filter:
    def __init__(self, query: str) -> None:
        self._tree = parse_query(query) if query.strip() else None

    def passes(self, record: Checked) -> bool:
        if self._tree is None:
            return True
        post = record.valid[0] if record.valid else None
        return isinstance(post, Post) and DocumentFields(_unparsed(post)).has(self._tree)


def _unparsed(post: Post) -> Document:
    """A post that declares no language is taken for English, so that its words have stems."""
    return Document(
        kind=post.kind,
        ref=post.ref,
        time=post.time,
        arrived=post.time,
        lang=post.lang or "en",
        url=post.url,
        title=Sentence(post.title) if post.title else None,
        sentences=[Sentence(post.text)],
        features={},
    )
