"""Search results, each with the sentence that matched best."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.records.identity import iso_time
from agents.stories.tables import DOCUMENTS, Retained
from agents.watches.words import fold, stemmer
from newsloom.search.index import SearchIndex
from newsloom.search.query import Search, wanted_words
from newsloom.settings import Settings
from stream.view import View

SENTENCES_EXAMINED = 8


def index_path(settings: Settings) -> Path:
    """The server and the commands on one machine share it."""
    return settings.home / "search" / f"{settings.prefix}.sqlite"


def hits(index: SearchIndex, view: View, search: Search) -> list[dict[str, Any]]:
    """Fields: `kind`, `source`, `id`, `title`, `url`, `published_at`, `lang`, `story`, `duplicate_of`,
    and `text`, a sentence, with the character spans that matched as `marks`.

    They are read from the table, so an index that is behind never shows a forgotten document.
    """
    words = wanted_words(search)
    return [_hit(row, words) for row in view.many(DOCUMENTS, index.keys(search)).values()]


def _hit(row: Retained, words: list[str]) -> dict[str, Any]:
    document, stem = row.document, stemmer(row.document.lang)
    stems = {stem(word) for word in words}
    texts = [sentence.text for sentence in document.sentences] or [""]
    likely = sorted(texts, key=lambda text: -sum(map(fold(text).__contains__, stems)))[:SENTENCES_EXAMINED]
    marked = [(text, _marks(text, stems, stem)) for text in likely]
    text, marks = max(marked, key=lambda found: len({fold(found[0][a:b]) for a, b in found[1]}))
    return {
        "kind": document.kind,
        "source": document.ref.source,
        "id": document.ref.id,
        "title": document.title and document.title.text,
        "url": document.url,
        "published_at": iso_time(document.time),
        "lang": document.lang,
        "story": row.story,
        "duplicate_of": row.duplicate_of,
        "text": text,
        "marks": marks,
    }


def _marks(text: str, stems: set[str], stem: Callable[[str], str]) -> list[tuple[int, int]]:
    return [word.span() for word in re.finditer(r"\w+", text) if stem(fold(word[0])) in stems]
