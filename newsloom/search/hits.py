"""The documents that match a search, each with the sentence that matched best."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from agents.core.identity import DocRef, iso_time
from agents.core.state import ArticleLink
from agents.core.stories import DOCUMENTS, DocumentRow, Kind
from agents.core.watches import ABOUT, TITLE, Node
from agents.stories.aliases import ENTITY_ALIASES
from agents.stories.spellings import SPELLINGS
from agents.text.query.actors import with_aliases
from agents.text.query.fields import DocumentFields
from agents.text.query.matching import positive_leaves
from agents.text.query.prominence import Subject, apart, prominence_and_subject
from newsloom.search.expression import is_exact
from newsloom.search.index import SearchIndex
from newsloom.search.query import Search
from newsloom.settings import Settings
from stream.view import View

READ_AT_ONCE = 25


class Hit(ArticleLink):
    kind: Kind
    published_at: str
    lang: str
    story: str
    duplicate_of: DocRef | None
    text: str  # the sentence that matched best
    marks: list[tuple[int, int]]  # the spans of it that matched, in code points
    prominence: float  # from 0.5 on, the document is about the query's subject


def index_path(settings: Settings) -> Path:
    """The index's file, which the server and the commands on one machine share."""
    return settings.home / "search" / f"{settings.prefix}.sqlite"


def hits(
    index: SearchIndex, view: View, search: Search, limit: int = 20, offset: int = 0, about: bool = False
) -> list[Hit]:
    """Search. Hits are read from the table, so that a stale index never shows a forgotten document."""
    query = search.query and aliased(search.query, view)
    keys = index.keys(replace(search, query=query))
    if not query or (is_exact(query) and not about):
        keys, offset = keys[offset:], 0
    found = (hit_of(row, text, query) for row, text in _matching(view, keys, query))
    return list(
        islice((hit for hit in found if not about or hit.prominence >= ABOUT), offset, offset + limit)
    )


def matching_keys(index: SearchIndex, view: View, query: Node, among: list[str] | None = None) -> list[str]:
    """The keys of all the documents that match, in no order, or those of `among`, in its order."""
    keys = index.keys(Search(query := aliased(query, view), ranked=False))
    keys = keys if among is None else list(filter(set(keys).__contains__, among))
    return keys if is_exact(query) else [row.document.ref.key for row, _ in _matching(view, keys, query)]


def aliased(query: Node, view: View) -> Node:
    return with_aliases(
        query, lambda key: [id for t in (ENTITY_ALIASES, SPELLINGS) for id in view.get(t, key) or ()]
    )


def hit_of(row: DocumentRow, text: DocumentFields, query: Node | None) -> Hit:
    document = row.document
    score, subject = prominence_and_subject(query, text) if query else (1.0, Subject([], []))
    leaves = list(positive_leaves(query)) if query else []
    counts = Counter(at for leaf in leaves for at in text.sentences_with(leaf))
    named = {mention.sentence for mention in subject.actor}
    body = [index for index in text.indexes if index != TITLE] or text.indexes
    best = max(body, key=lambda at: (counts[at], at in counts or at in named), default=None)
    marks = [mention for mention in subject.actor if mention.sentence == best]
    marks += [mention for leaf in leaves for mention in text.mentions(leaf, best)]
    link = document.ref.source, document.ref.id, document.title.text if document.title else None, document.url
    return Hit(
        *link,
        kind=document.kind,
        published_at=iso_time(document.time),
        lang=document.lang,
        story=row.story,
        duplicate_of=row.duplicate_of,
        text="" if best is None else text.sentences[best].text,
        marks=[(mark.start, mark.end) for mark in apart(marks)],
        prominence=score,
    )


def _matching(
    view: View, keys: list[str], query: Node | None
) -> Iterator[tuple[DocumentRow, DocumentFields]]:
    for at in range(0, len(keys), READ_AT_ONCE):
        for row in view.many(DOCUMENTS, keys[at : at + READ_AT_ONCE]).values():
            text = DocumentFields(row.document, row.boilerplate)
            if not query or text.has(query):
                yield row, text
