"""Search results, each with the sentence that matched best."""

import re
from collections.abc import Callable
from pathlib import Path

from agents.core.identity import DocRef, iso_time
from agents.core.state import ArticleLink
from agents.core.stories import DOCUMENTS, DocumentRow, Kind
from agents.text.stems import stemmer
from agents.text.words import fold
from newsloom.search.index import SearchIndex
from newsloom.search.query import Search, wanted_words
from newsloom.settings import Settings
from stream.view import View

SENTENCES_EXAMINED = 8


class Hit(ArticleLink):
    kind: Kind
    published_at: str
    lang: str
    story: str
    duplicate_of: DocRef | None
    text: str  # the sentence that matched best
    marks: list[tuple[int, int]]  # the spans of it that matched, in code points


def index_path(settings: Settings) -> Path:
    """The index's file, which the server and the commands on one machine share."""
    return settings.home / "search" / f"{settings.prefix}.sqlite"


def hits(index: SearchIndex, view: View, search: Search) -> list[Hit]:
    """Search. Hits are read from the table, so that a stale index never shows a forgotten document."""
    words = wanted_words(search)
    return [_hit(row, words) for row in view.many(DOCUMENTS, index.keys(search)).values()]


def _hit(row: DocumentRow, words: list[str]) -> Hit:
    document, stem = row.document, stemmer(row.document.lang)
    stems = {stem(word) for word in words}
    texts = [sentence.text for sentence in document.sentences] or [""]
    likely = sorted(texts, key=lambda text: -sum(map(fold(text).__contains__, stems)))[:SENTENCES_EXAMINED]
    marked = [(text, _marks(text, stems, stem)) for text in likely]
    text, marks = max(marked, key=lambda found: len({fold(found[0][a:b]) for a, b in found[1]}))
    link = document.ref.source, document.ref.id, document.title.text if document.title else None, document.url
    return Hit(
        *link, document.kind, iso_time(document.time), document.lang, row.story, row.duplicate_of, text, marks
    )


def _marks(text: str, stems: set[str], stem: Callable[[str], str]) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r"\w+", text) if stem(fold(word[0])) in stems]
